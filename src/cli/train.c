#include "cli/learning.h"

struct request {
    struct learning learning;
    const char *output;
};

static const struct argp_child children[] = {
    {.argp = &target_parser},
    {.argp = &data_parser},
    {.argp = &provenance_parser},
    {.argp = &recipe_parser},
    {},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        learning_share(state, children, &request->learning);
        return 0;
    case 'o':
        request->output = value;
        return 0;
    case ARGP_KEY_END:
        learning_check(state, &request->learning);
        if (!request->output)
            argp_error(state, "name the model's file with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int train(struct learning *learning, const char *output, struct error *error)
{
    if (learning_load(learning, error) < 0 ||
        learning_resume(learning, output, nullptr, 0, error) < 0)
        return -1;
    return learning_train(learning, output, error);
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "MODEL", .doc = "The file to write"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "DATA.csv",
        "Train a model on a table. If it is interrupted, the same command resumes it.",
        .children = children};
    struct request request = {.learning = learning_defaults()};
    struct error error;
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    int result = train(&request.learning, request.output, &error);
    return learning_finish(&request.learning, result, &error);
}

const struct command train_command = {"train", "train a forest or a network on a table", run};
