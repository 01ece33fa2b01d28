/* How to train a model. A recipe and a data set decide every byte of it. */
#pragma once

#include "base/progress.h"
#include "base/random.h"
#include "learn/checkpoint.h"
#include "learn/dataset.h"
#include "model/network.h"

enum { MAX_TREES = 100000, MAX_DEPTH = 256, MAX_BATCH = 65536, MAX_EPOCHS = 1000000 };

enum model_kind { KIND_FOREST, KIND_MLP };

/* These have no padding, so that their bytes can serve as a fingerprint. */
struct forest_recipe {
    int trees, depth;
    int sqrt_features; /* whether a split draws the square root of the features, not all */
};

struct network_recipe {
    int hidden_count;
    int hidden[MAX_LAYERS - 1];
    int sigmoid;
    float rate;
    int batch, epochs;
    int patience; /* epochs without improvement before stopping; 0 never stops early */
};

/* The networks of Schiffmann's thesis: before tuning (section 5.2), and after (Table 6.3). */
extern const struct network_recipe first_architecture, second_architecture;

struct recipe {
    enum model_kind kind;
    uint32_t seed;
    struct forest_recipe forest;
    struct network_recipe network;
};

/* What training may use, none of which changes the model. */
struct means {
    int threads;
    struct progress *progress; /* one model adds 1 to it; may be null */
    struct checkpoint checkpoint;
};

struct model *recipe_train(const struct recipe *recipe, const struct dataset *dataset,
                           const struct means *means, struct error *error);

uint32_t recipe_fingerprint(const struct recipe *recipe, const struct dataset *dataset);

/* An independent stream of random numbers for each purpose and index. */
enum stream {
    STREAM_TREE,
    STREAM_WEIGHTS,
    STREAM_ASIDE,
    STREAM_EPOCH,
    STREAM_FOLDS,
    STREAM_TRIAL,
    STREAM_IMPORTANCE,
};

struct random recipe_stream(uint32_t seed, enum stream purpose, int index);

/* The numbers 0 to count - 1 in random order. */
void recipe_shuffle(int *order, int count, struct random random);
