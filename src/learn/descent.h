/* A network in training: Adam on the mean squared error, for inputs and targets near 0 to 1. */
#pragma once

#include "learn/recipe.h"

struct descent;

/* How far training has come. The caller keeps it up to date. */
struct course {
    int epochs, stale_epochs;
    double best_loss;
};

/* Starts from random weights, drawn as PyTorch draws them. */
struct descent *descent_create(const struct network_recipe *recipe, int feature_count,
                               struct random random);
void descent_destroy(struct descent *descent);

/* Where the caller puts the features of each row of a batch. */
float *descent_input(struct descent *descent, int row);

/* Returns the batch's sum of squared errors. With `learn`, it then takes one step. */
double descent_run(struct descent *descent, const float *targets, int rows, bool learn);

/* Sets the present weights aside as the best so far. */
void descent_keep(struct descent *descent);

/* Fills in the layers of a network with the weights set aside. It cannot go on after that. */
void descent_finish(struct descent *descent, struct network *network);

struct course *descent_course(struct descent *descent);

/* All that changes, in one block that starts with the course. A copy put back goes on exactly. */
struct bytes descent_state(struct descent *descent);
