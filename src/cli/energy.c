#include "cli/command.h"

#include "energy/result.h"
#include "energy/terminal.h"
#include "page/page.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_TARGET = 256,
    OPTION_FEATURES,
    OPTION_CANDIDATES,
    OPTION_COMBINE,
    OPTION_PER_SECOND,
    OPTION_EDGES,
    OPTION_SEED,
    OPTION_BY,
    OPTION_GROUP,
    OPTION_BLOCKS,
    OPTION_JSON,
    OPTION_HTML,
    OPTION_MODEL,
};

struct request {
    struct wishes wishes;
    char **paths;
    int path_count;
    bool json;
    const char *html, *output;
    enum model_form form; /* FORM_COUNT: the winner */
};

static char *trimmed(char *text)
{
    for (size_t end = strlen(text); end && text[end - 1] == ' ';)
        text[--end] = '\0';
    return text + strspn(text, " ");
}

static void parse_pair(const struct argp_state *state, const char *option, char *text,
                       const char *pair[2])
{
    const char *comma = strchr(text, ',');
    if (!comma || strchr(comma + 1, ','))
        argp_error(state, "%s takes two columns, as A,B, not '%s'", option, text);
    for (int i = 0; i < 2 && text; i++)
        pair[i] = trimmed(strsep(&text, ","));
}

static enum model_form parse_form(const struct argp_state *state, const char *text)
{
    int form = 0;
    while (form < FORM_COUNT && strcasecmp(text, form_names[form]) != 0)
        form++;
    if (form == FORM_COUNT)
        argp_error(state, "--model takes mz, gl, lz or lrg, not '%s'", text);
    return form;
}

static void check(const struct argp_state *state, const struct request *request)
{
    if (!request->wishes.target)
        argp_error(state, "name the column of energy or power with --target");
    if (request->path_count < 1 || request->path_count > MAX_TRACES)
        argp_error(state, "name from 1 to %d tables", MAX_TRACES);
    if (request->wishes.group && request->wishes.blocks)
        argp_error(state, "give --group or --blocks, not both");
    if (request->form != FORM_COUNT && !request->output)
        argp_error(state, "--model tells -o what to save, and there is no -o");
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    struct wishes *wishes = &request->wishes;
    switch (key) {
    case OPTION_TARGET:
        wishes->target = value;
        return 0;
    case OPTION_FEATURES:
        parse_pair(state, "--features", value, wishes->pair);
        return 0;
    case OPTION_CANDIDATES:
        wishes->candidates = value;
        return 0;
    case OPTION_COMBINE:
        parse_pair(state, "--combine", value, wishes->combined);
        return 0;
    case OPTION_PER_SECOND:
        wishes->seconds = value;
        return 0;
    case OPTION_EDGES:
        wishes->quantiles = command_either(state, "--edges", value, "equal", "quantile");
        return 0;
    case OPTION_SEED:
        wishes->seed = command_integer(state, "--seed", value, 0, LONG_MAX);
        return 0;
    case OPTION_BY:
        wishes->node = value;
        return 0;
    case OPTION_GROUP:
        wishes->group = value;
        return 0;
    case OPTION_BLOCKS:
        wishes->blocks = (int)command_integer(state, "--blocks", value, 2, MAX_TRACE_FOLDS);
        return 0;
    case OPTION_JSON:
        request->json = true;
        return 0;
    case OPTION_HTML:
        request->html = value;
        return 0;
    case 'o':
        request->output = value;
        return 0;
    case OPTION_MODEL:
        request->form = parse_form(state, value);
        return 0;
    case ARGP_KEY_ARGS:
        request->paths = state->argv + state->next;
        request->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_END:
        check(state, request);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int protect_inputs(const struct request *request, const char *output, struct error *error)
{
    for (int i = 0; output && i < request->path_count; i++)
        if (command_protect(request->paths[i], output, error) < 0)
            return -1;
    return 0;
}

static int deliver(const struct request *request, const struct study *study, const json_t *result,
                   struct error *error)
{
    if (request->json) {
        json_dumpf(result, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    } else {
        energy_print(result, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
    }
    if (request->html && page_save(result, request->html, error) < 0)
        return -1;
    if (!request->output)
        return 0;
    const enum model_form form = request->form == FORM_COUNT ? study->best : request->form;
    if (study_save(study, form, request->output, error) < 0)
        return -1;
    say("saved %s, fitted to all rows, as %s", form_names[form], request->output);
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {.doc = "Columns:"},
        {"target", OPTION_TARGET, "COLUMN", .doc = "The energy or power to explain"},
        {"features", OPTION_FEATURES, "A,B",
         .doc = "The axes, across and upwards; either may be L (default: the best pair)"},
        {"candidates", OPTION_CANDIDATES, "A,B,...",
         .doc = "The features to rank, and those of LRG (default: all that suit)"},
        {"combine", OPTION_COMBINE, "A,B",
         .doc = "The parts of L (default: l2_misses and l3_misses, or the like)"},
        {"per-second", OPTION_PER_SECOND, "COLUMN",
         .doc = "Divide counts and energy by these seconds, to model power"},
        {.doc = "Zones and tests:"},
        {"edges", OPTION_EDGES, "equal|quantile",
         .doc = "Cut each axis into equal widths (default), or equal numbers of rows"},
        {"seed", OPTION_SEED, "N", .doc = "Decides the 70/30 split (default: 1)"},
        {"by", OPTION_BY, "COLUMN", .doc = "Make a trace of each node or CPU named there"},
        {"group", OPTION_GROUP, "COLUMN",
         .doc = "Also test on each application named there, held out (default: application)"},
        {"blocks", OPTION_BLOCKS, "N", .doc = "Hold out N blocks of a time series instead"},
        {.doc = "Output:"},
        {"json", OPTION_JSON, .doc = "Print the results as JSON"},
        {"html", OPTION_HTML, "FILE", .doc = "Also write them as a page"},
        {"output", 'o', "MODEL", .doc = "Save a model, for PCAP_MPI_POWER_MODEL or predict"},
        {"model", OPTION_MODEL, "mz|gl|lz|lrg", .doc = "The one to save (default: the winner)"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "DATA.csv...",
        .doc = "Explain energy by zones of two counters, with means by zone (MZ), one linear model "
               "(GL), one for each zone (LZ) and one of all features (LRG). Each file is the "
               "trace of a node."};
    struct request request = {.wishes.seed = 1, .form = FORM_COUNT};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);

    struct error error;
    if (protect_inputs(&request, request.output, &error) < 0 ||
        protect_inputs(&request, request.html, &error) < 0)
        return command_fail(&error);
    struct study *study = study_create(&request.wishes, request.paths, request.path_count, &error);
    if (!study)
        return command_fail(&error);
    json_t *result = energy_result(study);
    const int outcome = result ? deliver(&request, study, result, &error)
                               : error_set(&error, "there is no memory for the results");
    json_decref(result);
    study_destroy(study);
    return outcome < 0 ? command_fail(&error) : 0;
}

const struct command energy_command = {"energy", "explain energy by zones of counters", run};
