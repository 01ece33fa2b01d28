#include "learn/recipe.h"

#include "learn/forest_training.h"
#include "learn/network_training.h"

const struct network_recipe first_architecture = {
    2, {256, 256}, .rate = 1e-3F, .batch = 64, .epochs = 200, .patience = 20,
};

const struct network_recipe second_architecture = {
    8,
    {128, 64, 256, 256, 128, 64, 256, 64},
    .sigmoid = true,
    .rate = 1e-4F,
    .batch = 2,
    .epochs = 25,
    .patience = 20,
};

struct model *recipe_train(const struct recipe *recipe, const struct dataset *dataset,
                           const struct means *means, struct error *error)
{
    return (recipe->kind == KIND_FOREST ? forest_train : network_train)(recipe, dataset, means,
                                                                        error);
}

uint32_t recipe_fingerprint(const struct recipe *recipe, const struct dataset *dataset)
{
    return bytes_crc(dataset_fingerprint(dataset), recipe, sizeof *recipe);
}

struct random recipe_stream(uint32_t seed, enum stream purpose, int index)
{
    struct random parent = {(uint64_t)seed << 32 | (uint64_t)purpose << 28 | index};
    return (struct random){random_bits(&parent)};
}

void recipe_shuffle(int *order, int count, struct random random)
{
    for (int i = 0; i < count; i++) {
        int other = (int)random_below(&random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}
