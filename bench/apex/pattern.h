/*
 * The memory accesses of Apex-MAP (Strohmaier and Shan, 2005): runs of consecutive words, whose
 * starts follow a power law. Arithmetic on each word, and pauses, widen the range of power.
 */
#pragma once

#include "base/random.h"

#include <stddef.h>

enum { LEAST_WORDS = 4096 };

struct pattern {
    size_t words;    /* the size of the memory, in doubles */
    size_t spatial;  /* words in a run */
    double temporal; /* the law's alpha: 1 is uniform, and near 0 the same runs recur */
    int intensity;   /* multiplications, each with an addition, on each word */
    int vector_bits; /* 64 is scalar */
    double duty;     /* the share of time that is not a pause */
    bool waits;      /* whether it only polls instead, as a rank does that waits in MPI */
};

struct pattern pattern_draw(struct random *random, size_t most_words);

/* Follows a pattern until `descriptor` turns readable. `memory` holds ones, aligned for vectors. */
void pattern_follow(const struct pattern *pattern, const double *memory, struct random *random,
                    int descriptor);
