#include "cli/command.h"

#include "base/parallel.h"
#include "replay/scoreboard.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUDGETS = 16, MAX_PATTERNS = 64 };

enum {
    OPTION_CURVES = 256,
    OPTION_SKIP,
    OPTION_LIST,
    OPTION_SLOWDOWN,
    OPTION_SEEDS,
    OPTION_INTERVALS,
    OPTION_NODES,
    OPTION_NOISE,
    OPTION_BASE_POWER,
    OPTION_ADVICE,
    OPTION_SOCKETS,
    OPTION_NO_RIVALS,
    OPTION_TRACE,
    OPTION_THREADS,
};

struct patterns {
    int count;
    const char *globs[MAX_PATTERNS];
};

struct request {
    const char *curves;
    struct patterns wanted, skipped;
    bool list;
    int budget_count;
    double budgets[MAX_BUDGETS];
    int seeds, traced_seed, threads;
    struct rules rules;
};

static const struct argp_option options[] = {
    {"curves", OPTION_CURVES, "CSV",
     .doc = "Replay your own curves: a row for each run, with cap_w and power_w of a socket, "
            "time_s, and app if there are several"},
    {"skip", OPTION_SKIP, "GLOB", .doc = "Leave out these workloads; may be repeated"},
    {"list", OPTION_LIST, .doc = "Only list the workloads"},
    {"slowdown", OPTION_SLOWDOWN, "PERCENT", .doc = "The budget (5); may be repeated"},
    {"seeds", OPTION_SEEDS, "N", .doc = "Runs of each workload at each budget (20)"},
    {"intervals", OPTION_INTERVALS, "N", .doc = "The length of a job (450)"},
    {"nodes", OPTION_NODES, "N", .doc = "The size of a job (1; 4096 for cluster/*)"},
    {"noise", OPTION_NOISE, "PERCENT", .doc = "How much intervals vary (2 for most workloads)"},
    {"base-power", OPTION_BASE_POWER, "WATTS", .doc = "As PCAP_MPI_BASE_POWER"},
    {"advice", OPTION_ADVICE, "KIND", .doc = "The model that auto has: none, good, fair or wrong"},
    {"sockets", OPTION_SOCKETS, .doc = "Show savings of the sockets' energy, not of the node's"},
    {"no-rivals", OPTION_NO_RIVALS, .doc = "Run only auto and the oracle"},
    {"trace", OPTION_TRACE, "SEED", .doc = "Print one run of auto as CSV, interval by interval"},
    {"threads", OPTION_THREADS, "N", .doc = "Never changes the result (default: one a CPU)"},
    {},
};

static void add_pattern(const struct argp_state *state, struct patterns *patterns, const char *glob)
{
    if (patterns->count == MAX_PATTERNS)
        argp_error(state, "more than %d patterns", MAX_PATTERNS);
    else
        patterns->globs[patterns->count++] = glob;
}

static enum advice parse_advice(const struct argp_state *state, const char *text)
{
    static const char *const kinds[] = {"none", "good", "fair", "wrong"};
    for (int kind = 0; kind < COUNT_OF(kinds); kind++)
        if (strcmp(text, kinds[kind]) == 0)
            return kind;
    argp_error(state, "--advice takes none, good, fair or wrong, not '%s'", text);
    return ADVICE_NONE;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    struct rules *rules = &request->rules;
    switch (key) {
    case ARGP_KEY_ARG:
    case OPTION_SKIP:
        add_pattern(state, key == OPTION_SKIP ? &request->skipped : &request->wanted, value);
        return 0;
    case OPTION_CURVES:
        request->curves = value;
        return 0;
    case OPTION_LIST:
        request->list = true;
        return 0;
    case OPTION_SLOWDOWN:
        if (request->budget_count == MAX_BUDGETS)
            argp_error(state, "more than %d budgets", MAX_BUDGETS);
        else
            request->budgets[request->budget_count++] =
                command_number(state, "--slowdown", value, 0, 100);
        return 0;
    case OPTION_SEEDS:
        request->seeds = command_integer(state, "--seeds", value, 1, 100000);
        return 0;
    case OPTION_INTERVALS:
        rules->intervals = command_integer(state, "--intervals", value, 1, 10000000);
        return 0;
    case OPTION_NODES:
        rules->nodes = command_integer(state, "--nodes", value, 1, MAX_NODES);
        return 0;
    case OPTION_NOISE:
        rules->noise = command_number(state, "--noise", value, 0, 100) / 100;
        return 0;
    case OPTION_BASE_POWER:
        rules->rest_w = command_number(state, "--base-power", value, 0, 100000);
        return 0;
    case OPTION_ADVICE:
        rules->advice = parse_advice(state, value);
        return 0;
    case OPTION_SOCKETS:
        rules->sockets_only = true;
        return 0;
    case OPTION_NO_RIVALS:
        rules->rivals = false;
        return 0;
    case OPTION_TRACE:
        request->traced_seed = command_integer(state, "--trace", value, 1, 100000);
        return 0;
    case OPTION_THREADS:
        request->threads = command_integer(state, "--threads", value, 1, MAX_THREADS);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* A pattern also matches all that lies under it, so "steady" is "steady/" and any name. */
static bool matches(const char *glob, const char *name)
{
    return fnmatch(glob, name, FNM_LEADING_DIR) == 0;
}

static bool matches_any(const struct patterns *patterns, const char *name)
{
    for (int i = 0; i < patterns->count; i++)
        if (matches(patterns->globs[i], name))
            return true;
    return false;
}

/* Moves the workloads asked for to the front, and returns how many they are. */
static int select_workloads(const struct request *request, struct workload *workloads, int count,
                            struct error *error)
{
    for (int p = 0; p < request->wanted.count; p++) {
        int i = 0;
        while (i < count && !matches(request->wanted.globs[p], workloads[i].name))
            i++;
        if (i == count)
            return error_set(error, "no workload matches '%s'; --list names them",
                             request->wanted.globs[p]);
    }
    int kept = 0;
    for (int i = 0; i < count; i++)
        if ((!request->wanted.count || matches_any(&request->wanted, workloads[i].name)) &&
            !matches_any(&request->skipped, workloads[i].name))
            workloads[kept++] = workloads[i];
    return kept ? kept : error_set(error, "--skip leaves no workload");
}

static int compare(const struct request *request, const struct workload *workloads, int count,
                   struct error *error)
{
    struct rules rules = request->rules;
    int width = strlen("workload");
    for (int i = 0; i < count; i++)
        width = fmax(width, strlen(workloads[i].name));
    scoreboard_print_head(stdout, width, &rules);
    struct score overall = {};
    for (int b = 0; b < request->budget_count; b++) {
        char budget[16];
        rules.budget_percent = request->budgets[b];
        snprintf(budget, sizeof budget, "%g%%", rules.budget_percent);
        struct score all = {};
        for (int i = 0; i < count; i++) {
            struct score score = {};
            if (contest_run(&workloads[i], &rules, request->seeds, request->threads, &score,
                            error) < 0)
                return -1;
            scoreboard_print_row(stdout, width, &rules, workloads[i].name, budget, &score);
            score_add(&all, &score);
        }
        if (count > 1)
            scoreboard_print_row(stdout, width, &rules, "all", budget, &all);
        score_add(&overall, &all);
    }
    if (request->budget_count > 1)
        scoreboard_print_row(stdout, width, &rules, "all", "all", &overall);
    scoreboard_print_key(stdout, &rules);
    return 0;
}

static int serve(struct request *request, struct workload *workloads, int count,
                 struct error *error)
{
    count = select_workloads(request, workloads, count, error);
    if (count < 0)
        return -1;
    if (request->list) {
        for (int i = 0; i < count; i++)
            puts(workloads[i].name);
        return 0;
    }
    if (!request->traced_seed)
        return compare(request, workloads, count, error);
    if (count > 1 || request->budget_count > 1)
        return error_set(error, "--trace takes one workload and one budget");
    request->rules.budget_percent = request->budgets[0];
    return contest_trace(workloads, &request->rules, request->traced_seed, stdout, error);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        options, parse_option, "[WORKLOAD...]",
        .doc = "Run policy auto and its rivals in virtual time, on modelled jobs or on measured "
               "curves.\vA WORKLOAD is a name, a group such as 'phased', or a glob. Without any, "
               "all run but the group 'cluster', whose runs take seconds each."};
    struct request request = {.seeds = 20,
                              .threads = parallel_usual_threads(),
                              .rules = {NAN, NAN, NAN, NAN, NAN, .rivals = true}};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);
    if (!request.budget_count)
        request.budgets[request.budget_count++] = 5;
    if (!request.wanted.count && !request.curves && !request.list &&
        request.skipped.count < MAX_PATTERNS)
        request.skipped.globs[request.skipped.count++] = "cluster";

    struct error error;
    int count;
    struct workload *workloads = request.curves ? workloads_read(request.curves, &count, &error)
                                                : workloads_built_in(&count, &error);
    int status = workloads ? serve(&request, workloads, count, &error) : -1;
    free(workloads);
    return status < 0 ? command_fail(&error) : 0;
}

const struct command replay_command = {"replay", "compare policies in virtual time", run};
