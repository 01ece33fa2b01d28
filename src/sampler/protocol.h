/*
 * What a client and a sampler say over a SOCK_SEQPACKET connection, one struct a message.
 *
 *     client                      sampler
 *     sampler_start          ->
 *                            <-   sampler_ready; after a failure, nothing more
 *     sampler_read           ->
 *                            <-   sampler_reading; and so on, until the client hangs up
 *
 * A sampler that cannot go on may send a sampler_ready with the failure in place of a reading.
 */
#pragma once

#include "base/error.h"
#include "base/settings.h"
#include "hardware/counter.h"
#include "hardware/topology.h"

/* Under the sysroot: a node that runs a sampler of its own listens here. The simulator does. */
#define SAMPLER_SERVICE "/run/pcap-mpi/sampler"

enum { SAMPLER_PROTOCOL = 1 };

struct sampled_rank {
    int32_t pid;
    uint32_t sockets; /* bit i: it may run on topology.sockets[i] */
};

struct sampler_start {
    uint32_t protocol;
    enum counter_source source; /* what the user asked for */
    double interval_s;          /* how often reads will come */
    bool extra_sets;            /* whether the sets with extra counters take turns too */
    struct topology topology;
    int32_t rank_count;
    struct sampled_rank ranks[MAX_NODE_RANKS];
};

struct sampler_ready {
    char source[32]; /* for the report, such as "likwid"; empty after a failure */
    struct error failure;
};

struct sampler_read {
    uint32_t sequence;
};

/*
 * Events a second on each socket since the reading before. Event sets take turns, so a reading
 * holds only some counters; the others, like those that cannot be had at all, are NaN.
 */
struct sampler_reading {
    uint32_t sequence; /* of the read that it answers */
    double rates[MAX_SOCKETS][COUNTER_COUNT];
};

/* Makes every rate NaN. */
void sampler_reading_clear(struct sampler_reading *reading);
