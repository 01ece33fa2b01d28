/* Trains a network on one thread: min-max scaling, shuffled epochs and early stopping. */
#pragma once

#include "learn/recipe.h"

struct model *network_train(const struct recipe *recipe, const struct dataset *dataset,
                            const struct means *means, struct error *error);

/*
 * The same, and it leaves its last state in the checkpoint under `number`. A later call with more
 * epochs goes on from there, to the model that it would have reached from the start. A network
 * that diverges gives null and sets *diverged.
 */
struct model *network_train_further(const struct recipe *recipe, const struct dataset *dataset,
                                    const struct means *means, int number, bool *diverged,
                                    struct error *error);

void network_training_forget(const struct checkpoint *checkpoint, int number);
