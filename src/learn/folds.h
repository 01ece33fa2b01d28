/* Ways to split a data set into rows to train on and rows to test on. */
#pragma once

#include "learn/dataset.h"

enum { MAX_FOLDS = 1000, NEVER_TESTED = -1 };

/* The applications of a data set's rows. The names belong to the table. */
struct groups {
    int count; /* 0 if the table does not tell */
    const char **names;
    int *of_row;
};

/* `column` may be null: then the one named "application", if there is one. */
int groups_find(struct groups *groups, struct table *table, const struct dataset *dataset,
                const char *column, struct error *error);
void groups_free(struct groups *groups);

struct folds {
    int count;
    int *of_row; /* the fold that tests the row; to be freed with free() */
};

/* Shuffles the rows into `parts` equal parts, and makes a fold of each of the first `count`. */
int folds_shuffled(struct folds *folds, int rows, int parts, int count, uint32_t seed,
                   struct error *error);

/* Keeps each group whole. With more groups than `most`, folds hold several, and about as many rows.
 */
int folds_grouped(struct folds *folds, int rows, const struct groups *groups, int most,
                  struct error *error);

struct fold {
    struct dataset *training, *test;
};

/* Free it also after a failure. */
int fold_make(struct fold *fold, const struct dataset *whole, const struct folds *folds, int index,
              struct error *error);
void fold_free(struct fold *fold);
