/* Runs auto and its rivals on the same jobs, and keeps the score. */
#pragma once

#include "replay/run.h"

enum contestant { BEST_FIXED, PREDICT, GOLDEN, AUTO, ORACLE, CONTESTANT_COUNT };

/* What stands in for a model: the cap that truly costs 5%, with an error. */
enum advice { ADVICE_NONE, ADVICE_GOOD, ADVICE_FAIR, ADVICE_WRONG };

/* Where a number is NaN, the workload's own applies. */
struct rules {
    double budget_percent;
    double nodes, intervals, noise;
    double rest_w;      /* NaN for the setting's default */
    enum advice advice; /* for auto; predict gets fair advice if that is none */
    bool sockets_only;  /* savings are of the sockets' energy, not of the node's */
    bool rivals;        /* whether more than auto and the oracle run */
};

/* Sums over runs, in percent. Start one zeroed. */
struct score {
    int runs;
    double uncapped_w; /* of a socket */
    double saving[CONTESTANT_COUNT], slowdown[CONTESTANT_COUNT];

    /* Of auto: */
    int overshoots;          /* by more than half a point */
    int intervals, covering; /* the report's, and those that hold the true value */
};

/* Adds the runs with seeds from 1 to `seeds`. */
int contest_run(const struct workload *workload, const struct rules *rules, int seeds, int threads,
                struct score *score, struct error *error);

/* Runs auto alone, and writes its timeline as CSV. */
int contest_trace(const struct workload *workload, const struct rules *rules, uint64_t seed,
                  FILE *out, struct error *error);

void score_add(struct score *sum, const struct score *part);
