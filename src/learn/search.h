/* Searches for the recipe with the least error. The outcome depends on no thread or process count.
 */
#pragma once

#include "learn/crew.h"
#include "learn/folds.h"
#include "learn/recipe.h"

enum { MAX_CHOICES = 32, MAX_TRIALS = 10000, MAX_SEARCH_FOLDS = 100 };

struct choices {
    int count;
    int values[MAX_CHOICES]; /* rising */
};

/* It has no padding, so that its bytes can serve as a fingerprint. */
struct search_space {
    struct choices trees, depths, sqrt_features;
    struct choices layer_counts, widths, batches;
    int trials, epochs;
    int folds, shuffled;
};

struct search {
    const struct search_space *space;
    struct recipe recipe; /* for its kind and seed */
    const struct dataset *dataset;
    const struct folds *folds;
    const struct means *means;
    const struct crew *crew;
};

struct search_trial {
    struct recipe recipe; /* a network's epochs are those of its best rung */
    double error;         /* mean absolute; infinite if it diverged */
};

struct search_trials {
    int count;
    struct search_trial *list; /* to be freed with free() */
};

/* Each returns the trials in rank 0, best first, and none elsewhere. */

/* Every point of the grid, on every fold. */
int search_forests(const struct search *search, struct search_trials *trials, struct error *error);

/* Random networks, on the first fold, stopped early by asynchronous successive halving (ASHA). */
int search_networks(const struct search *search, struct search_trials *trials, struct error *error);

/* By error; of equal forests, the smaller comes first. */
void search_sort(struct search_trials *trials);
