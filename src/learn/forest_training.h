/* Trains a random forest, a tree a thread. */
#pragma once

#include "learn/recipe.h"

struct model *forest_train(const struct recipe *recipe, const struct dataset *dataset,
                           const struct means *means, struct error *error);
