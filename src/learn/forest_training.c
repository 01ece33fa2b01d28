#include "learn/forest_training.h"

#include "base/parallel.h"
#include "learn/tree.h"
#include "model/forest.h"

#include <stdlib.h>
#include <string.h>

struct training {
    const struct recipe *recipe;
    const struct dataset *dataset;
    const struct means *means;
    struct ranks *ranks;
    struct bytes *trees;
    struct grower *growers[MAX_THREADS];
};

static int grow_tree(void *context, int index, int thread, struct error *error)
{
    struct training *training = context;
    const struct recipe *recipe = training->recipe;
    const struct means *means = training->means;
    struct bytes *tree = &training->trees[index];
    if (checkpoint_get(&means->checkpoint, "tree", index, tree)) {
        progress_skip(means->progress, 1.0 / recipe->forest.trees);
        return 0;
    }
    struct grower **grower = &training->growers[thread];
    if (!*grower &&
        !(*grower = grower_create(training->ranks, training->dataset->targets, &recipe->forest)))
        return error_errno(error, "cannot grow trees on %d threads", means->threads);
    if (grower_grow(*grower, recipe_stream(recipe->seed, STREAM_TREE, index), tree, error) < 0)
        return -1;
    progress_add(means->progress, 1.0 / recipe->forest.trees);
    return checkpoint_put(&means->checkpoint, "tree", index, tree->data, tree->size, error);
}

/* Frees each tree as soon as it is copied. */
static struct model *join(struct bytes *trees, int count, const struct model_info *info,
                          struct error *error)
{
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += trees[i].size;
    if (size >= (size_t)MAX_MODEL_GIGABYTES << 30) {
        error_set(error, "the forest is larger than %d GB; lower --trees or --depth",
                  MAX_MODEL_GIGABYTES);
        return nullptr;
    }
    struct node *nodes = bytes_allocate(size + count * sizeof(uint32_t));
    if (!nodes) {
        error_errno(error, "cannot join the trees");
        return nullptr;
    }
    uint32_t *roots = (uint32_t *)((char *)nodes + size);
    struct forest forest = {count, roots, 0, nodes};
    for (int i = 0; i < count; i++) {
        roots[i] = forest.node_count;
        memcpy(nodes + forest.node_count, trees[i].data, trees[i].size);
        forest.node_count += trees[i].size / sizeof *nodes;
        free(trees[i].data);
        trees[i].data = nullptr;
    }
    struct model *model = forest_to_model(&forest, info, error);
    free(nodes);
    return model;
}

struct model *forest_train(const struct recipe *recipe, const struct dataset *dataset,
                           const struct means *means, struct error *error)
{
    int count = recipe->forest.trees;
    struct training training = {.recipe = recipe, .dataset = dataset, .means = means};
    if (!(training.trees = calloc(count, sizeof *training.trees))) {
        error_errno(error, "cannot grow %d trees", count);
        return nullptr;
    }
    bool grown = (training.ranks = ranks_create(dataset, means->threads, error)) &&
                 parallel_run(count, means->threads, grow_tree, &training, error) == 0;
    for (int thread = 0; thread < means->threads; thread++)
        grower_destroy(training.growers[thread]);
    ranks_destroy(training.ranks);
    struct model *model = grown ? join(training.trees, count, &dataset->info, error) : nullptr;
    for (int i = 0; i < count; i++)
        free(training.trees[i].data);
    free(training.trees);
    return model;
}
