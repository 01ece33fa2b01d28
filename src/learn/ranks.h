/* Features replaced by their ranks, which is all that a tree needs, laid out for vectors. */
#pragma once

#include "learn/dataset.h"

enum { LANES = 16, MAX_RANK = UINT16_MAX };

/* The ranks of LANES features of one row. */
struct lanes {
    uint16_t of[LANES];
};

/* Beyond MAX_RANK + 1 distinct values, neighbours share a rank. */
struct rank_span {
    float least, greatest;
};

struct ranks {
    int rows, feature_count, block_count;
    struct lanes
        *blocks; /* all rows of the first LANES features, then of the next; padded with 0 */
    struct rank_span *spans; /* for each feature, the values behind each rank */
    size_t spans_per_feature;
    uint16_t highest[MAX_MODEL_FEATURES + LANES];
};

struct ranks *ranks_create(const struct dataset *dataset, int threads, struct error *error);
void ranks_destroy(struct ranks *ranks);

static inline const struct lanes *ranks_block(const struct ranks *ranks, int block)
{
    return ranks->blocks + (size_t)block * ranks->rows;
}

/* A value halfway between two ranks of a feature, which only the upper exceeds. */
float ranks_threshold(const struct ranks *ranks, int feature, int lower, int upper);
