/* A program to replay: ranks compute, then wait for the slowest, then communicate, over and over.
 */
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "replay/sweep.h"

enum { MAX_STAGES = 4, NODE_SOCKETS = 2, WORKLOAD_NAME_SIZE = 64 };
enum { LARGE_JOB_NODES = 4096, MAX_NODES = 16384 };

/* Stages take turns. Times are in intervals, uncapped. */
struct stage {
    struct sweep sweep;
    double length;
    double iteration;
    double communication; /* the share of an iteration that every rank spends in MPI */
};

/* What the policy gets to see. */
enum view {
    VIEW_TIMED_CALLS, /* counts of MPI calls, with the time of the last */
    VIEW_CALLS,
    VIEW_COUNTERS, /* no calls, and instructions in every other interval */
};

/* Figures without a unit are shares: of the time, of a mean, of the whole. */
struct conditions {
    int nodes;
    double intervals;
    double interval_s;
    double start_up; /* intervals without any MPI call */
    enum view view;
    double noise;       /* between intervals, for the whole job */
    double own_noise;   /* and for each socket */
    double wander;      /* of the machine's speed, over tens of intervals */
    double outliers;    /* how often an interval takes 30 to 100% longer */
    double drift;       /* in an iteration's cost, from start to end */
    double imbalance;   /* how much less work a socket may have than the busiest */
    double chip_spread; /* in the power that chips need for the same speed */
    double false_wait;  /* the share of its work that the second socket does while inside MPI */
};

struct workload {
    char name[WORKLOAD_NAME_SIZE];
    double found_w, floor_w;
    struct conditions conditions;
    int stage_count;
    struct stage stages[MAX_STAGES];
    /* If set, it makes a different workload of this one for each run. */
    void (*draw)(struct workload *workload, struct random *random);
};

/* A steady job on one node, under the usual noise. */
void workload_from_sweep(struct workload *workload, const char *name, const struct sweep *sweep);

/* These return an array to be freed, and its length; null after a failure. */
struct workload *workloads_built_in(int *count, struct error *error);
struct workload *workloads_read(const char *path, int *count, struct error *error);
