/*
 * Trials, the raw material of training, as CSV. A case is one socket in one state of a program. It
 * has one row for each cap tried, all with the features that characterised it.
 */
#pragma once

#include "model/sample.h"
#include "table/writer.h"

struct trial {
    const char *application, *host, *cpu;
    bool simulated;
    const char *case_name; /* unique within the application and host */
    struct sample character;
    double found_cap_w;

    /* What happened under the cap tried; NaN where not measured. */
    double cap_w;
    double seconds;
    double power_w;
    double instructions_per_s; /* spinning included */
    double pace;               /* the socket's own work a second, in any unit that the case keeps */
};

void trials_write_header(struct table_writer *writer);
void trials_write(struct table_writer *writer, const struct trial *trial);
