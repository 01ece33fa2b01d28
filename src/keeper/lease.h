/* The sole right to write one socket's cap, with the duty to put it back. */
#pragma once

#include "base/error.h"

struct lease;

enum restoration {
    RESTORE_FAILED = -1, /* the journal stays */
    RESTORE_NEEDLESS,    /* the cap was as found */
    RESTORE_DONE,
    RESTORE_OVERTAKEN, /* someone else has set the cap since, and it is theirs */
    RESTORE_IN_USE,    /* a living keeper holds the socket */
};

/*
 * Locks the socket, finishes any dead keeper's work there, and notes the cap in force as found.
 * No cap will go below `floor_share` of that. errno is EWOULDBLOCK if the socket is locked.
 */
struct lease *lease_acquire(const char *sysroot, const char *backend, int package,
                            double floor_share, struct error *error);

double lease_found_watts(const struct lease *lease);

/* The cap in force after our last write, which the firmware may have clipped. */
double lease_held_watts(const struct lease *lease);

/* Clamps, journals, writes and reads back. After a failure, only lease_restore makes sense. */
int lease_set(struct lease *lease, double watts, struct error *error);

/* May be tried again after a failure. */
enum restoration lease_restore(struct lease *lease, struct error *error);

/* Unlocks the socket, without restoring it. */
void lease_destroy(struct lease *lease);

/* Restores a socket from the journal of a dead keeper, and tells the cap that it had found. */
enum restoration lease_recover(const char *sysroot, int package, double *found_w,
                               struct error *error);
