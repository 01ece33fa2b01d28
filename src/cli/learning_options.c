#include "cli/learning.h"

#include "base/parallel.h"

#include <string.h>

enum {
    OPTION_FEATURES = 512,
    OPTION_THREADS,
    OPTION_GROUP,
    OPTION_TARGET,
    OPTION_KIND,
    OPTION_SEED,
    OPTION_CPU,
    OPTION_ORIGIN,
};

struct learning learning_defaults()
{
    return (struct learning){
        .recipe = {.seed = 1,
                   .forest = {.trees = 1000, .depth = 16},
                   .network = first_architecture},
        .means.threads = parallel_usual_threads(),
    };
}

int learning_list(const struct argp_state *state, const char *option, char *text, int high,
                  int *numbers, int room)
{
    int count = 0;
    for (const char *item; (item = strsep(&text, ","));) {
        if (count == room)
            argp_error(state, "%s takes at most %d numbers", option, room);
        numbers[count++] = (int)command_integer(state, option, item, 1, high);
    }
    return count;
}

const char *learning_option_name(const struct argp_option *options, int key)
{
    while (options->key != key)
        options++;
    return options->name;
}

void learning_check(const struct argp_state *state, const struct learning *learning)
{
    bool is_forest = learning->recipe.kind == KIND_FOREST;
    const char *stray = is_forest ? learning->network_option : learning->forest_option;
    if (!learning->selection.target)
        argp_error(state, "name the column to predict with --target");
    if (stray)
        argp_error(state, "--%s is for --kind %s", stray, is_forest ? "mlp" : "forest");
}

static error_t parse_data(int key, char *value, struct argp_state *state)
{
    struct learning *learning = state->input;
    if (key == OPTION_FEATURES)
        learning->selection.features = value;
    else if (key == OPTION_THREADS)
        learning->means.threads = (int)command_integer(state, "--threads", value, 1, MAX_THREADS);
    else if (key == ARGP_KEY_ARG && !learning->path)
        learning->path = value;
    else if (key == ARGP_KEY_END && !learning->path)
        argp_error(state, "name the table of data");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option data_options[] = {
    {"features", OPTION_FEATURES, "A,B,...",
     .doc = "The columns to use (default: all columns of numbers but the target and label_*)"},
    {"threads", OPTION_THREADS, "N", .doc = "Never changes the result (default: one a CPU)"},
    {},
};
const struct argp data_parser = {.options = data_options, .parser = parse_data};

static error_t parse_group(int key, char *value, struct argp_state *state)
{
    struct learning *learning = state->input;
    if (key == ARGP_KEY_INIT)
        learning->takes_group = true;
    else if (key == OPTION_GROUP)
        learning->selection.group = value;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option group_options[] = {
    {"group", OPTION_GROUP, "COLUMN",
     .doc = "The column that names each row's application (default: application)"},
    {},
};
const struct argp group_parser = {.options = group_options, .parser = parse_group};

static error_t parse_target(int key, char *value, struct argp_state *state)
{
    struct learning *learning = state->input;
    if (key == OPTION_TARGET)
        learning->selection.target = value;
    else if (key == OPTION_KIND)
        learning->recipe.kind = command_either(state, "--kind", value, "forest", "mlp");
    else if (key == OPTION_SEED)
        learning->recipe.seed = command_integer(state, "--seed", value, 0, UINT32_MAX);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option target_options[] = {
    {"target", OPTION_TARGET, "COLUMN", .doc = "The column to predict"},
    {"kind", OPTION_KIND, "forest|mlp", .doc = "A random forest (default) or a neural network"},
    {"seed", OPTION_SEED, "N", .doc = "Decides every random draw (default: 1)"},
    {},
};
const struct argp target_parser = {.options = target_options, .parser = parse_target};

static error_t parse_provenance(int key, char *value, struct argp_state *state)
{
    struct learning *learning = state->input;
    if (key == OPTION_CPU) {
        learning->selection.cpu = value;
    } else if (key == OPTION_ORIGIN) {
        command_either(state, "--origin", value, "measured", "simulated");
        learning->selection.origin = value;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option provenance_options[] = {
    {"cpu", OPTION_CPU, "NAME", .doc = "The processor behind the data, if that does not say"},
    {"origin", OPTION_ORIGIN, "measured|simulated",
     .doc = "The same for its origin (default: measured)"},
    {},
};
const struct argp provenance_parser = {.options = provenance_options, .parser = parse_provenance};

void learning_share(struct argp_state *state, const struct argp_child *children,
                    struct learning *learning)
{
    for (int i = 0; children[i].argp; i++)
        state->child_inputs[i] = learning;
}
