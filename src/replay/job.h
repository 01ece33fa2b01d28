/* One run of a workload, with all its luck drawn beforehand, so that every policy meets the same.
 */
#pragma once

#include "replay/workload.h"

struct chip {
    double need; /* the power that it needs for a speed, against the sweep's chip */
    double load; /* its work, against the busiest socket's */
};

/* About an interval's worth of work, or one iteration if that is more. */
struct slice {
    int stage;
    bool silent; /* part of the start-up */
    double iterations;
    double cost; /* a factor on their time */
};

struct job {
    struct workload workload;
    uint64_t seed;
    double rest_w; /* what each node draws besides its sockets */
    int socket_count;
    struct chip *chips;
    int slice_count;
    struct slice *slices;
};

/* What a socket does in one iteration of a stage under a cap. Time is in intervals. */
struct effort {
    double work;
    double working_w, waiting_w;
};

/* A `rest_w` of NaN is a third of the sockets' caps. */
struct job *job_create(const struct workload *workload, uint64_t seed, double rest_w);
void job_destroy(struct job *job);

struct effort job_effort(const struct job *job, int stage, int socket, double cap_w);

/* The lowest cap at which the socket's work in an iteration takes no longer than `work`. */
double job_cap_for(const struct job *job, int stage, int socket, double work);

/* How long an iteration lasts, given the slowest socket's work. */
double job_iteration(const struct job *job, int stage, double work);
