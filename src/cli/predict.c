#include "cli/command.h"

#include "learn/dataset.h"

#include <math.h>
#include <stdlib.h>

enum { OPTION_ALLOW_EMPTY = 256 };

struct request {
    const char *model, *data;
    bool allow_empty;
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == OPTION_ALLOW_EMPTY)
        request->allow_empty = true;
    else if (key == ARGP_KEY_ARG && !request->data)
        *(request->model ? &request->data : &request->model) = value;
    else if (key == ARGP_KEY_END && !request->data)
        argp_error(state, "name a model and a table");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static int explain_failure(const struct table *table, const struct dataset *dataset, int row,
                           struct error *error)
{
    int gap = dataset_gap(dataset, row);
    if (gap < 0)
        return error_set(error,
                         "%s: line %d is so far from the training data that the model "
                         "overflows",
                         table_path(table), table_line(table, row));
    return error_set(error,
                     "%s: line %d: column '%s' is empty; --allow-empty prints nan for such "
                     "rows",
                     table_path(table), table_line(table, row), dataset->info.feature_names[gap]);
}

static int print_predictions(const struct model *model, const struct table *table,
                             const struct dataset *dataset, bool allow_empty, struct error *error)
{
    double *predictions = calloc(dataset->rows, sizeof *predictions);
    if (!predictions)
        return error_errno(error, "cannot predict");
    model_predict_rows(model, dataset->features, dataset->rows, predictions);
    int result = 0;
    for (int row = 0; row < dataset->rows && result == 0; row++)
        if (!isfinite(predictions[row]) && !(allow_empty && dataset_gap(dataset, row) >= 0))
            result = explain_failure(table, dataset, row, error);
    for (int row = 0; row < dataset->rows && result == 0; row++)
        printf("%.8g\n", predictions[row]);
    free(predictions);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"allow-empty", OPTION_ALLOW_EMPTY, .doc = "Print nan for a row that lacks a feature"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "MODEL DATA.csv",
        .doc = "Print the model's prediction for each row. Columns are matched by name."};
    struct request request = {};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);

    struct error error;
    struct model *model = model_load(request.model, &error);
    struct table *table = model ? table_read(request.data, &error) : nullptr;
    struct dataset *dataset = table ? dataset_for_model(table, model, &error) : nullptr;
    int result =
        dataset ? print_predictions(model, table, dataset, request.allow_empty, &error) : -1;
    if (result == 0 && model_info(model)->simulated)
        say("this model was trained on simulated data");
    dataset_destroy(dataset);
    table_destroy(table);
    model_destroy(model);
    return result < 0 ? command_fail(&error) : 0;
}

const struct command predict_command = {"predict", "print a model's prediction for each row", run};
