/* Adds to a table of trials what was measured elsewhere. */
#pragma once

#include "base/cpus.h"
#include "base/settings.h"

/* One trial, measured by hand with likwid-perfctr -O. */
struct likwid_trial {
    const char *character_file, *trial_file; /* from t1 and t2 */
    double character_cap_w, trial_cap_w, found_cap_w;
    struct number_list powers_w; /* of each socket during t2; else the file's energy tells */
    const char *host;
    struct cpus sockets[MAX_SOCKETS];
    int socket_count;
};

int import_likwid(const char *table, const char *application, const struct likwid_trial *given,
                  struct error *error);

/* `paths` are tables of trials, or directories that were PCAP_MPI_ROWS. `application` may be null.
 */
int import_rows(const char *table, const char *application, char *const paths[],
                struct error *error);
