/* Grows one regression tree on a bootstrap sample, down to single rows or to the recipe's depth. */
#pragma once

#include "learn/ranks.h"
#include "learn/recipe.h"

/* The working memory of one thread. */
struct grower;

struct grower *grower_create(const struct ranks *ranks, const float *targets,
                             const struct forest_recipe *recipe);
void grower_destroy(struct grower *grower);

/* Gives the tree as an array of struct node. */
int grower_grow(struct grower *grower, struct random random, struct bytes *tree,
                struct error *error);
