/* How good a recipe or a model is, as JSON (see docs/training.md) and as text. */
#pragma once

#include "learn/folds.h"
#include "learn/recipe.h"

#include <jansson.h>
#include <stdio.h>

struct evaluation {
    const struct table *table;
    const struct dataset *dataset;
    const struct groups *groups;
    int most_folds;
    double budget; /* of time, as a fraction */
};

/* Trains on a shuffled three quarters, and once for each fold of applications left out. */
json_t *evaluation_of_recipe(const struct evaluation *evaluation, const struct recipe *recipe,
                             const struct means *means, struct error *error);

json_t *evaluation_of_model(const struct evaluation *evaluation, const struct model *model,
                            uint32_t seed, struct error *error);

void evaluation_print(const json_t *report, FILE *out);
