/* Measures the node: the ranks' MPI activity, power and counters, gathered by socket. */
#pragma once

#include "board/reader.h"
#include "control/policy.h"
#include "hardware/meter.h"
#include "model/estimator.h"
#include "runtime/chore.h"
#include "runtime/job.h"
#include "sampler/client.h"

struct watch {
    struct job *job;
    struct board_reader *reader;
    struct meter meters[MAX_SOCKETS];
    double uncounted_s[MAX_SOCKETS]; /* time that an energy counter will cover when it next ticks */
    const char *meter_name;          /* null without one */
    bool estimated;                  /* whether power comes from a model instead of a sensor */
    struct error meter_failure;
    struct estimator *estimator;     /* for the sockets without a meter; or null */
    double estimates_w[MAX_SOCKETS]; /* of the last interval; 0 before the first */
    struct sampler_start sampler_start;
    struct sampler *sampler;

    double looked_at, metered_at, interval_began; /* in elapsed seconds */
    bool paused;                                  /* whether any rank was, at the last look */
    struct sample_mean interval[MAX_SOCKETS];
    double interval_mpi_s[MAX_NODE_RANKS];
    double call_age_s[MAX_SOCKETS], mark_age_s[MAX_SOCKETS];
    double rest_of_node_w;
    struct chore reading_node_meter;

    /* For the whole job. */
    struct sample_mean totals[MAX_SOCKETS];
    double mpi_s[MAX_NODE_RANKS];
    uint64_t calls[CALL_CLASS_COUNT], marks;
};

/* `watch` must be zeroed, and closed even after a failure. */
int watch_open(struct watch *watch, struct job *job, struct error *error);
void watch_close(struct watch *watch);

/* Starts the sampler, or starts it anew for a changed placement. It does not wait. */
void watch_start_sampler(struct watch *watch);

/* Takes in what the ranks did since the last look, during which `caps_w` were in force. */
struct glance watch_look(struct watch *watch, const double caps_w[MAX_SOCKETS]);

/* Takes in the power up to the last look. This costs far more than a look. */
void watch_read_meters(struct watch *watch);

/* Reads the counters, and sums up the looks since the last interval ended. */
void watch_end_interval(struct watch *watch, struct observation *observation);
