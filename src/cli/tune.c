#include "cli/learning.h"

#include "learn/search.h"
#include "table/writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_FOLDS = 256,
    OPTION_SHUFFLE,
    OPTION_TREES,
    OPTION_DEPTH,
    OPTION_SPLIT_FEATURES,
    OPTION_TRIALS,
    OPTION_EPOCHS,
    OPTION_LAYER_COUNTS,
    OPTION_WIDTHS,
    OPTION_BATCH,
};

static constexpr double assembly_patience_s = 120;

/* Tables 5.1 and 6.2 of Schiffmann's thesis. */
static const struct search_space thesis_space = {
    .trees = {10, {200, 400, 600, 800, 1000, 1200, 1400, 1600, 1800, 2000}},
    .depths = {10, {10, 20, 30, 40, 50, 60, 70, 80, 90, 100}},
    .sqrt_features = {2, {false, true}},
    .layer_counts = {4, {2, 4, 6, 8}},
    .widths = {5, {32, 64, 128, 256, 512}},
    .batches = {5, {2, 4, 16, 64, 128}},
    .trials = 1000,
    .epochs = 25,
    .folds = 3,
};

static const struct argp_option options[] = {
    {"output", 'o', "MODEL", .doc = "Where the best recipe's model goes, trained on all rows"},
    {"folds", OPTION_FOLDS, "N",
     .doc = "Parts of the data, each tested in turn; networks are tested on the first alone "
            "(default: 3)"},
    {"shuffle", OPTION_SHUFFLE,
     .doc = "Draw the parts at random, and do not keep each application within one"},
    {.doc = "The grid of forests:"},
    {"trees", OPTION_TREES, "N,N,...", .doc = "(default: 200 to 2000 by 200)"},
    {"depth", OPTION_DEPTH, "N,N,...", .doc = "(default: 10 to 100 by 10)"},
    {"split-features", OPTION_SPLIT_FEATURES, "all|sqrt", .doc = "(default: both)"},
    {.doc = "Random networks, with a sigmoid output and a rate of 0.1, 0.01, 0.001 or 0.0001:"},
    {"trials", OPTION_TRIALS, "N", .doc = "How many (default: 1000)"},
    {"epochs", OPTION_EPOCHS, "N", .doc = "For those that are not stopped (default: 25)"},
    {"layer-counts", OPTION_LAYER_COUNTS, "N,N,...", .doc = "(default: 2,4,6,8)"},
    {"widths", OPTION_WIDTHS, "N,N,...", .doc = "(default: 32,64,128,256,512)"},
    {"batch", OPTION_BATCH, "N,N,...", .doc = "(default: 2,4,16,64,128)"},
    {},
};

struct request {
    struct learning learning;
    struct search_space space;
    const char *output;
};

static const struct argp_child children[] = {
    {.argp = &target_parser},
    {.argp = &data_parser},
    {.argp = &group_parser},
    {.argp = &provenance_parser},
    {},
};

/* In rising order, each once. */
static struct choices read_choices(const struct argp_state *state, const char *option, char *text,
                                   int high)
{
    int given[MAX_CHOICES], count = learning_list(state, option, text, high, given, MAX_CHOICES);
    struct choices choices = {};
    for (int value = 1; value <= high; value++) {
        int i = 0;
        while (i < count && given[i] != value)
            i++;
        if (i < count)
            choices.values[choices.count++] = value;
    }
    return choices;
}

static void parse_space(int key, char *value, struct argp_state *state, struct search_space *space)
{
    if (key == OPTION_TREES)
        space->trees = read_choices(state, "--trees", value, MAX_TREES);
    else if (key == OPTION_DEPTH)
        space->depths = read_choices(state, "--depth", value, MAX_DEPTH);
    else if (key == OPTION_SPLIT_FEATURES)
        space->sqrt_features =
            (struct choices){1, {command_either(state, "--split-features", value, "all", "sqrt")}};
    else if (key == OPTION_TRIALS)
        space->trials = (int)command_integer(state, "--trials", value, 1, MAX_TRIALS);
    else if (key == OPTION_EPOCHS)
        space->epochs = (int)command_integer(state, "--epochs", value, 1, MAX_EPOCHS);
    else if (key == OPTION_LAYER_COUNTS)
        space->layer_counts = read_choices(state, "--layer-counts", value, MAX_LAYERS - 1);
    else if (key == OPTION_WIDTHS)
        space->widths = read_choices(state, "--widths", value, MAX_LAYER_WIDTH);
    else
        space->batches = read_choices(state, "--batch", value, MAX_BATCH);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    struct learning *learning = &request->learning;
    if (key == ARGP_KEY_INIT) {
        learning_share(state, children, learning);
    } else if (key == 'o') {
        request->output = value;
    } else if (key == OPTION_FOLDS) {
        request->space.folds = (int)command_integer(state, "--folds", value, 2, MAX_SEARCH_FOLDS);
    } else if (key == OPTION_SHUFFLE) {
        request->space.shuffled = true;
    } else if (key >= OPTION_TREES && key <= OPTION_BATCH) {
        *(key < OPTION_TRIALS ? &learning->forest_option : &learning->network_option) =
            learning_option_name(options, key);
        parse_space(key, value, state, &request->space);
    } else if (key == ARGP_KEY_END) {
        learning_check(state, learning);
        if (!request->output)
            argp_error(state, "name the best model's file with -o");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void print_trials(const struct search_trials *trials, bool simulated)
{
    struct table_writer writer = {.out = stdout};
    puts("mae,origin,recipe");
    for (const struct search_trial *trial = trials->list; trial < trials->list + trials->count;
         trial++) {
        table_write_number(&writer, trial->error);
        table_write_text(&writer, simulated ? "simulated" : "measured");
        table_write_text(&writer, learning_describe(&trial->recipe).text);
        table_end_row(&writer);
    }
}

static int run_search(const struct request *request, const struct crew *crew,
                      struct search_trials *trials, struct error *error)
{
    const struct learning *learning = &request->learning;
    int rows = learning->dataset->rows, count = request->space.folds;
    struct folds folds = {};
    struct search search = {&request->space, learning->recipe, learning->dataset,
                            &folds,          &learning->means, crew};
    int result = learning->groups.count > 1 && !request->space.shuffled
                     ? folds_grouped(&folds, rows, &learning->groups, count, error)
                     : folds_shuffled(&folds, rows, count, count, learning->recipe.seed, error);
    if (result == 0)
        result = (learning->recipe.kind == KIND_FOREST ? search_forests
                                                       : search_networks)(&search, trials, error);
    free(folds.of_row);
    if (result < 0)
        crew_give_up(crew, error);
    return result < 0 ? -1 : crew_disband(crew, error);
}

static int tune(struct request *request, struct error *error)
{
    struct learning *learning = &request->learning;
    learning->crew = crew_from_environment(environ, &learning->means.checkpoint);
    if (learning_load(learning, error) < 0 ||
        learning_resume(learning, request->output, &request->space, sizeof request->space, error) <
            0 ||
        crew_assemble(&learning->crew, assembly_patience_s, error) < 0)
        return -1;
    struct search_trials trials = {};
    int result = run_search(request, &learning->crew, &trials, error);
    if (result == 0 && trials.count) {
        print_trials(&trials, learning->dataset->info.simulated);
        learning->recipe = trials.list[0].recipe;
        say("the best: %s", learning_describe(&learning->recipe).text);
        result = learning_train(learning, request->output, error);
    }
    free(trials.list);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        options, parse_option, "DATA.csv",
        "Search for the best recipe, print all that were tried as CSV, and train the best. Under "
        "mpirun or srun, the processes share the trials. If it is interrupted, the same command "
        "resumes it, with any number of processes.",
        .children = children};
    struct request request = {.learning = learning_defaults(), .space = thesis_space};
    struct error error;
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    return learning_finish(&request.learning, tune(&request, &error), &error);
}

const struct command tune_command = {"tune", "search for the best recipe, and train it", run};
