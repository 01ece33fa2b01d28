/* The sampler's side of the protocol, around one source of counters. A process serves one client.
 */
#pragma once

#include "sampler/protocol.h"

struct backend {
    const char *name;
    double (*cost_clock)(); /* the clock on which its work shows */

    /* Starts counting. `start` and `sysroot` stay valid. */
    int (*open)(const struct sampler_start *start, const char *sysroot, struct error *error);

    /* Sets the rates that it has. */
    int (*read)(struct sampler_reading *reading, struct error *error);

    /* Prepares for the next read, once the client has its answer. */
    int (*advance)(struct error *error);

    /* Cuts the work of a read to `share` of it. Returns 1, or 0 if it can do no less, or -1. */
    int (*thin)(double share, struct error *error);

    /* Frees the counters; also after any failure. */
    void (*close)();
};

/* The whole of a sampler's main(). The one argument is the sysroot. */
int serve(const struct backend *backend, int argc, char *argv[]);

/*
 * When the client hangs up, the process ends at once, wherever it is. Between these two calls,
 * which bracket state that would outlive the process, it first gets time to reach close().
 */
void serve_defer_exit();
void serve_allow_exit();

/* Tells the client why there will be no more readings. */
void serve_send_failure(const struct error *failure);
