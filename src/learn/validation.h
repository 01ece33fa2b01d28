/* Predicts rows with models that have not seen them. */
#pragma once

#include "learn/folds.h"
#include "learn/recipe.h"

/* A row that no fold tests has NaN. */
struct validation {
    double *predictions;
    double *constants;  /* the median of the training rows, the constant with the least error */
    double *importance; /* for each feature, the error added by taking it from a random row */
};

/* Checkpoints are numbered from `first_number`. Each fold adds 1 to the progress. */
int validation_run(struct validation *validation, const struct recipe *recipe,
                   const struct dataset *dataset, const struct folds *folds,
                   const struct means *means, int first_number, struct error *error);

/* Tests a given model on every row. The constant is the median of these very rows. */
int validation_of_model(struct validation *validation, const struct model *model,
                        const struct dataset *dataset, uint32_t seed, struct error *error);

/* Also after a failure. */
void validation_free(struct validation *validation);
