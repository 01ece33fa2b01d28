#include "cli/command.h"

#include "base/draft.h"
#include "cli/report_views.h"
#include "page/page.h"
#include "report/sources.h"

#include <string.h>
#include <strings.h>

enum { OPTION_CSV = 256, OPTION_TABLE };

struct request {
    enum { AS_TEXT, AS_CSV, AS_PAGE } form;
    const char *output, *table;
    char **paths;
    int path_count;
};

static void choose_form(struct request *request, const struct argp_state *state)
{
    const char *ending = strrchr(request->output, '.');
    if (ending && strcasecmp(ending, ".csv") == 0)
        request->form = AS_CSV;
    else if (!ending || strcasecmp(ending, ".html") != 0)
        argp_error(state, "the output's name must end in .html or .csv");
    else if (request->form == AS_CSV)
        argp_error(state, "--csv and --table do not go with a page");
    else
        request->form = AS_PAGE;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case 'o':
        request->output = value;
        return 0;
    case OPTION_TABLE:
        request->table = value;
        [[fallthrough]];
    case OPTION_CSV:
        request->form = AS_CSV;
        return 0;
    case ARGP_KEY_ARGS:
        request->paths = state->argv + state->next;
        request->path_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "name a report, a result or a directory");
        return 0;
    case ARGP_KEY_SUCCESS:
        if (request->output)
            choose_form(request, state);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int write_csv(const struct request *request, const json_t *results, struct error *error)
{
    const json_t *result = json_array_get(results, 0);
    if (json_array_size(results) > 1)
        return error_set(error, "a CSV file holds one result, but there are %zu",
                         json_array_size(results));
    if (!request->output)
        return view_write_csv(report_view_of(result), result, request->table, stdout, error);
    struct draft draft;
    if (draft_open(&draft, error) < 0)
        return -1;
    const int status =
        view_write_csv(report_view_of(result), result, request->table, draft.out, error);
    return draft_close(&draft, status == 0 ? request->output : nullptr, error) < 0 ? -1 : status;
}

static int show(const struct request *request, json_t *results, struct error *error)
{
    json_t *result;
    size_t i;
    json_array_foreach (results, i, result) {
        const struct view *view = report_view_of(result);
        if (!view)
            return error_set(error, "%s is of a kind that cannot be shown",
                             json_text_at(result, "file"));
        if (request->form == AS_PAGE)
            view_trim(view, result);
    }
    if (request->form == AS_PAGE)
        return page_save(results, request->output, error);
    if (request->form == AS_CSV)
        return write_csv(request, results, error);
    json_array_foreach (results, i, result) {
        fputs(i ? "\n" : "", stdout);
        view_print(report_view_of(result), result, stdout);
    }
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "FILE", .doc = "Write FILE.html, a page that works offline, or FILE.csv"},
        {"csv", OPTION_CSV, .doc = "Print CSV"},
        {"table", OPTION_TABLE, "NAME",
         .doc = "Choose the CSV's table. A job has sockets, reasons, phases, warnings, history and "
                "ranks; many jobs have applications, slowest and jobs"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "PATH...",
        .doc =
            "Show results in the terminal, as CSV, or as one HTML file.\v"
            "A PATH is a job's report, the .parts directory of a killed job, a directory of "
            "reports, the directory of a benchmark, the JSON of evaluate or energy, or the CSV of "
            "tune or cluster."};
    struct request request = {.form = AS_TEXT};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);

    struct error error;
    json_t *results = sources_load(request.paths, request.path_count, &error);
    const bool shown = results && show(&request, results, &error) == 0;
    json_decref(results);
    return shown ? 0 : command_fail(&error);
}

const struct command report_command = {"report", "show results as text, CSV or a page", run};
