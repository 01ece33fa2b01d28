#include "cli/learning.h"

#include "base/draft.h"
#include "learn/evaluation.h"

enum { OPTION_MODEL = 256, OPTION_FOLDS, OPTION_SLOWDOWN, OPTION_JSON };

struct request {
    struct learning learning;
    const char *model, *output;
    int folds;
    double slowdown_percent;
    bool json;
};

static const struct argp_child children[] = {
    {.argp = &target_parser},     {.argp = &data_parser},   {.argp = &group_parser},
    {.argp = &provenance_parser}, {.argp = &recipe_parser}, {},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    const struct learning *learning = &request->learning;
    switch (key) {
    case ARGP_KEY_INIT:
        learning_share(state, children, &request->learning);
        return 0;
    case OPTION_MODEL:
        request->model = value;
        return 0;
    case OPTION_FOLDS:
        request->folds = (int)command_integer(state, "--folds", value, 2, MAX_FOLDS);
        return 0;
    case OPTION_SLOWDOWN:
        request->slowdown_percent = command_number(state, "--slowdown", value, 0, 100);
        return 0;
    case OPTION_JSON:
        request->json = true;
        return 0;
    case 'o':
        request->output = value;
        return 0;
    case ARGP_KEY_END:
        if (!request->model)
            learning_check(state, learning);
        else if (learning->forest_option || learning->network_option ||
                 learning->selection.features)
            argp_error(state, "--model trains nothing, so it takes no features and no recipe");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void print(const struct request *request, const json_t *report, FILE *out)
{
    if (request->json) {
        json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(8));
        putc('\n', out);
    } else {
        evaluation_print(report, out);
    }
}

static int deliver(const struct request *request, const json_t *report, struct error *error)
{
    if (!request->output) {
        print(request, report, stdout);
        return 0;
    }
    struct draft draft;
    if (draft_open(&draft, error) < 0)
        return -1;
    print(request, report, draft.out);
    return draft_close(&draft, request->output, error);
}

static int evaluate(struct request *request, const struct model *model, struct error *error)
{
    struct learning *learning = &request->learning;
    if (model) {
        learning->selection.model = model_info(model);
        if (!learning->selection.target)
            learning->selection.target = model_info(model)->target;
    }
    if (learning_load(learning, error) < 0)
        return -1;
    if (request->output && learning_resume(learning, request->output, &request->folds,
                                           sizeof request->folds, error) < 0)
        return -1;
    struct evaluation evaluation = {learning->table, learning->dataset, &learning->groups,
                                    request->folds, request->slowdown_percent / 100};
    json_t *report =
        model ? evaluation_of_model(&evaluation, model, learning->recipe.seed, error)
              : evaluation_of_recipe(&evaluation, &learning->recipe, &learning->means, error);
    int result = report ? deliver(request, report, error) : -1;
    json_decref(report);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"model", OPTION_MODEL, "MODEL", .doc = "Test this model on every row, and train none"},
        {"folds", OPTION_FOLDS, "N",
         .doc = "With more applications than this, leave out several at a time (default: 20)"},
        {"slowdown", OPTION_SLOWDOWN, "PERCENT",
         .doc = "The budget of time, for regret and overshoot (default: 5)"},
        {"json", OPTION_JSON, .doc = "Give every figure, as JSON"},
        {"output", 'o', "FILE",
         .doc = "Write to this file; the same command then resumes if interrupted"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "DATA.csv",
        "Tell how well a recipe predicts applications that it was not trained on, and a shuffled "
        "quarter of the rows.",
        .children = children};
    struct request request = {.learning = learning_defaults(), .folds = 20, .slowdown_percent = 5};
    struct error error;
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    struct model *model = request.model ? model_load(request.model, &error) : nullptr;
    int result = request.model && !model ? -1 : evaluate(&request, model, &error);
    result = learning_finish(&request.learning, result, &error);
    model_destroy(model);
    return result;
}

const struct command evaluate_command = {"evaluate",
                                         "measure a model's errors on unseen applications", run};
