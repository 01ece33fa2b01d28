/* What capping did to a run, judged by the run's own reference windows. */
#pragma once

/* In percent, with a 95% interval. All three are NaN if it was not measured. */
struct estimate {
    double percent, low, high;
    double weight; /* in outcome_combine: joules or seconds uncapped; 0 if not measured */
};

struct outcome {
    struct estimate saving;      /* of the sockets' energy */
    struct estimate node_saving; /* the same with the rest of the node */
    struct estimate slowdown;
    char status[120]; /* a sentence, such as why nothing was capped */
};

/* Nothing measured and no status: combining with it changes nothing. */
struct outcome outcome_missing();

/* The outcome of two parts of a job. Parts may be combined in any order and grouping. */
struct outcome outcome_combine(const struct outcome *a, const struct outcome *b);
