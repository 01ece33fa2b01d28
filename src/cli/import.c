#include "cli/learning.h"

#include "base/installation.h"
#include "model/export.h"

#include <stdlib.h>
#include <string.h>

enum { OPTION_EXPORTER = 256 };

struct request {
    struct learning learning;
    const char *output;
    bool wants_exporter;
};

static const struct argp_child children[] = {{.argp = &provenance_parser}, {}};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    bool is_complete = request->wants_exporter || (request->learning.path && request->output);
    if (key == ARGP_KEY_INIT)
        learning_share(state, children, &request->learning);
    else if (key == 'o')
        request->output = value;
    else if (key == OPTION_EXPORTER)
        request->wants_exporter = true;
    else if (key == ARGP_KEY_ARG && !request->learning.path)
        request->learning.path = value;
    else if (key == ARGP_KEY_END && !is_complete)
        argp_error(state, "name the exported file, and the model's file with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static int import(const struct learning *learning, const char *output, struct error *error)
{
    struct agreement agreement;
    if (command_protect(learning->path, output, error) < 0)
        return -1;
    struct model *export = export_load(learning->path, &agreement, error);
    if (!export)
        return -1;
    const char *cpu = learning->selection.cpu, *origin = learning->selection.origin;
    struct model *model =
        export_adopt(export, cpu ? cpu : "", origin && strcasecmp(origin, "simulated") == 0, error);
    int result = model ? model_save(model, output, error) : -1;
    if (result == 0)
        say("%d sample predictions agree, to within %.2g", agreement.samples,
            agreement.largest_difference);
    model_destroy(model);
    model_destroy(export);
    return result;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "MODEL", .doc = "The file to write"},
        {"exporter", OPTION_EXPORTER,
         .doc = "Print the directory of pcap_mpi_export.py, for PYTHONPATH"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "EXPORT",
        "Take in a model that pcap_mpi_export.py has exported from scikit-learn or PyTorch, if it "
        "predicts the same here. Pickles are never read.",
        .children = children};
    struct request request = {.learning = learning_defaults()};
    struct error error;
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    if (request.wants_exporter)
        return puts(installation_data("exporter").text) < 0;
    return import(&request.learning, request.output, &error) < 0 ? command_fail(&error) : 0;
}

const struct command import_command = {"import", "take in a model from scikit-learn or PyTorch",
                                       run};
