/* What the root keeper's processes share, and the node's metrics that come of it. */
#pragma once

#include "hardware/topology.h"

/* Only the holder of the socket's lock writes it. */
struct account {
    pid_t holder; /* the keeper's process; 0 while the socket is not leased */
    double found_w, cap_w;
    double paid_until; /* for the rate limit; see clock_now */
    uint64_t leases, changes;
};

struct ledger {
    const char *sysroot;
    struct topology topology;
    struct account accounts[MAX_SOCKETS]; /* in the topology's order */
    _Atomic uint64_t refusals, revocations, recoveries;
};

/* Zeroed, in memory that forked children share. It lasts as long as the process. */
struct ledger *ledger_create(const char *sysroot);

/* Notes that a process of the keeper has ended, in whatever way. */
void ledger_settle(struct ledger *ledger, pid_t holder);

/* Writes metrics.prom in the state directory, in Prometheus's text format. */
int ledger_publish(const struct ledger *ledger, struct error *error);
