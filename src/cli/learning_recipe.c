#include "cli/learning.h"

#include <string.h>

enum {
    OPTION_TREES = 768,
    OPTION_DEPTH,
    OPTION_SPLIT_FEATURES,
    OPTION_ARCHITECTURE,
    OPTION_LAYERS,
    OPTION_ACTIVATION,
    OPTION_RATE,
    OPTION_BATCH,
    OPTION_EPOCHS,
    OPTION_PATIENCE,
};

static const struct argp_option options[] = {
    {.doc = "A forest:"},
    {"trees", OPTION_TREES, "N", .doc = "How many trees (default: 1000)"},
    {"depth", OPTION_DEPTH, "N", .doc = "Their greatest depth (default: 16)"},
    {"split-features", OPTION_SPLIT_FEATURES, "all|sqrt",
     .doc = "How many features a split tries (default: all)"},
    {.doc = "A network:"},
    {"architecture", OPTION_ARCHITECTURE, "first|second",
     .doc = "Sets the options below, so give it before them. first (default): --layers 256,256 "
            "--last linear --rate 0.001 --batch 64 --epochs 200. second: --layers "
            "128,64,256,256,128,64,256,64 --last sigmoid --rate 0.0001 --batch 2 --epochs 25"},
    {"layers", OPTION_LAYERS, "N,N,...", .doc = "The widths of the hidden layers"},
    {"last", OPTION_ACTIVATION, "linear|sigmoid",
     .doc = "The output; a sigmoid keeps it within the range of the training data"},
    {"rate", OPTION_RATE, "X", .doc = "Adam's learning rate"},
    {"batch", OPTION_BATCH, "N", .doc = "Rows a step"},
    {"epochs", OPTION_EPOCHS, "N", .doc = "The most passes over the data"},
    {"patience", OPTION_PATIENCE, "N",
     .doc = "Stop after so many epochs without improvement on a tenth of the rows, set aside "
            "(default: 20); 0 trains on all rows to the end"},
    {},
};

static void parse_forest(int key, char *value, struct argp_state *state,
                         struct forest_recipe *forest)
{
    if (key == OPTION_TREES)
        forest->trees = (int)command_integer(state, "--trees", value, 1, MAX_TREES);
    else if (key == OPTION_DEPTH)
        forest->depth = (int)command_integer(state, "--depth", value, 1, MAX_DEPTH);
    else
        forest->sqrt_features = command_either(state, "--split-features", value, "all", "sqrt");
}

static void parse_network(int key, char *value, struct argp_state *state,
                          struct network_recipe *network)
{
    switch (key) {
    case OPTION_ARCHITECTURE:
        *network = command_either(state, "--architecture", value, "first", "second")
                       ? second_architecture
                       : first_architecture;
        break;
    case OPTION_LAYERS:
        memset(network->hidden, 0, sizeof network->hidden);
        network->hidden_count = learning_list(state, "--layers", value, MAX_LAYER_WIDTH,
                                              network->hidden, MAX_LAYERS - 1);
        break;
    case OPTION_ACTIVATION:
        network->sigmoid = command_either(state, "--last", value, "linear", "sigmoid");
        break;
    case OPTION_RATE:
        network->rate = (float)command_number(state, "--rate", value, 1e-8, 1);
        break;
    case OPTION_BATCH:
        network->batch = (int)command_integer(state, "--batch", value, 1, MAX_BATCH);
        break;
    case OPTION_EPOCHS:
        network->epochs = (int)command_integer(state, "--epochs", value, 1, MAX_EPOCHS);
        break;
    default:
        network->patience = (int)command_integer(state, "--patience", value, 0, MAX_EPOCHS);
    }
}

static error_t parse_recipe(int key, char *value, struct argp_state *state)
{
    struct learning *learning = state->input;
    if (key >= OPTION_TREES && key <= OPTION_SPLIT_FEATURES) {
        learning->forest_option = learning_option_name(options, key);
        parse_forest(key, value, state, &learning->recipe.forest);
    } else if (key >= OPTION_ARCHITECTURE && key <= OPTION_PATIENCE) {
        if (key == OPTION_ARCHITECTURE && learning->network_option)
            argp_error(state, "--architecture would undo --%s; give it first",
                       learning->network_option);
        learning->network_option = learning_option_name(options, key);
        parse_network(key, value, state, &learning->recipe.network);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

const struct argp recipe_parser = {.options = options, .parser = parse_recipe};

struct path learning_describe(const struct recipe *recipe)
{
    const struct forest_recipe *forest = &recipe->forest;
    const struct network_recipe *network = &recipe->network;
    if (recipe->kind == KIND_FOREST)
        return path_format("train --kind forest --trees %d --depth %d --split-features %s",
                           forest->trees, forest->depth, forest->sqrt_features ? "sqrt" : "all");
    struct path layers = {""};
    for (int i = 0; i < network->hidden_count; i++)
        layers = path_format("%s,%d", layers.text, network->hidden[i]);
    return path_format(
        "train --kind mlp --layers %s --last %s --rate %g --batch %d --epochs %d --patience %d",
        layers.text + 1, network->sigmoid ? "sigmoid" : "linear", network->rate, network->batch,
        network->epochs, network->patience);
}
