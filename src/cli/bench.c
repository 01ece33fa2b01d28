#include "cli/command.h"

#include "base/installation.h"
#include "base/interrupts.h"
#include "harness/campaign.h"
#include "harness/plan.h"
#include "harness/presentation.h"
#include "harness/results.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_SIMULATE = 256,
    OPTION_SET,
    OPTION_APPLICATION,
    OPTION_VARIANT,
    OPTION_TIME_LIMIT,
    OPTION_RETRY,
    OPTION_DRY_RUN,
};

enum { STATUS_UNFINISHED = 3 };

struct request {
    struct plan_request plan;
    struct campaign_options campaign;
    struct path suite, directory;
    const char *output;
    bool dry_run;
};

static void refuse_suite(const struct argp_state *state, const char *complaint)
{
    struct error known = {""};
    glob_t files;
    file_list(installation_data("bench/suites").text, "*.ini", &files);
    for (size_t i = 0; i < files.gl_pathc; i++)
        error_set(&known, "%s %s", known.text, plan_suite_name(files.gl_pathv[i]).text);
    globfree(&files);
    argp_error(state, "%s; those in %s are:%s", complaint, installation_data("bench/suites").text,
               known.text);
}

/* A bare name means ours: a file so named is more likely the application itself. */
static struct path find_suite(const struct argp_state *state, const char *name)
{
    const struct path shipped =
        installation_data(path_format("bench/suites/%s.ini", plan_suite_name(name).text).text);
    const bool is_shipped = !strchr(name, '/') && access(shipped.text, F_OK) == 0;
    if (is_shipped && (!strchr(name, '.') || access(name, F_OK) < 0))
        return shipped;
    if (access(name, F_OK) < 0)
        refuse_suite(state, path_format("there is no suite '%.200s'", name).text);
    return path_format("%s", name);
}

static void choose_directory(const struct argp_state *state, struct request *request)
{
    struct path here;
    struct path name = request->output ? path_format("%s", request->output)
                                       : path_format("pcap-mpi-bench-%s",
                                                     plan_suite_name(request->suite.text).text);
    /* A resumed benchmark must get the same path, however it is typed. */
    for (size_t end = strlen(name.text); end > 1 && name.text[end - 1] == '/'; end--)
        name.text[end - 1] = '\0';
    const char *bare = name.text + (strncmp(name.text, "./", 2) == 0 ? 2 : 0);
    if (!*bare || !getcwd(here.text, sizeof here.text))
        argp_error(state, "cannot tell where the results are to go");
    request->directory = *bare == '/' ? name : path_format("%s/%s", here.text, bare);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case 'o':
        request->output = value;
        return 0;
    case OPTION_SIMULATE:
        request->plan.simulate = true;
        return 0;
    case OPTION_SET:
        return json_array_append_new(request->plan.assignments, json_string_nocheck(value));
    case OPTION_APPLICATION:
        return json_array_append_new(request->plan.applications, json_string_nocheck(value));
    case OPTION_VARIANT:
        return json_array_append_new(request->plan.variants, json_string_nocheck(value));
    case OPTION_TIME_LIMIT:
        request->campaign.time_limit_s = command_number(state, "--time-limit", value, 0, 1e9);
        return 0;
    case OPTION_RETRY:
        request->campaign.retry = true;
        return 0;
    case OPTION_DRY_RUN:
        request->dry_run = true;
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0)
            argp_error(state, "give one suite at a time");
        request->suite = find_suite(state, value);
        return 0;
    case ARGP_KEY_NO_ARGS:
        refuse_suite(state, "give a suite");
        return 0;
    case ARGP_KEY_END:
        choose_directory(state, request);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int conclude(const struct ledger *ledger)
{
    struct error error;
    json_t *results = results_create(ledger);
    const double failed = json_measurement(results, "runs_failed");
    const bool finished =
        json_measurement(results, "runs_passed") + failed == ledger->schedule.count;
    const int saved = results_save(results, ledger->directory, &error);
    results_print(results, stdout);
    fflush(stdout);
    json_decref(results);
    if (saved < 0)
        return command_fail(&error);
    say("the results are in %s%s", ledger->directory,
        !finished    ? "; the same command resumes"
        : failed > 0 ? "; --retry repeats the runs that did not pass"
                     : "; 'pcap-mpi report -o FILE.html' draws them");
    if (interrupts_noted().last)
        return 128 + interrupts_noted().last;
    return !finished ? STATUS_UNFINISHED : failed > 0 ? STATUS_FAILED : 0;
}

static int benchmark(const struct request *request, const json_t *plan)
{
    struct error error;
    if (request->dry_run)
        return campaign_print(plan, request->directory.text, stdout, &error) ? command_fail(&error)
                                                                             : 0;
    struct ledger ledger;
    const bool ran = ledger_open(&ledger, plan, request->directory.text, &error) == 0 &&
                     campaign_run(&ledger, &request->campaign, &error) == 0;
    const int status = ran ? conclude(&ledger) : command_fail(&error);
    ledger_close(&ledger);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"output", 'o', "DIR",
         .doc = "Keep runs and results there (default: pcap-mpi-bench-SUITE)"},
        {"simulate", OPTION_SIMULATE, .doc = "Run on the simulated node"},
        {"set", OPTION_SET, "NAME=VALUE",
         .doc = "Change launcher, ranks, repeats, timeout, seed or a variable of the suite"},
        {"application", OPTION_APPLICATION, "NAME", .doc = "Run only the applications so named"},
        {"variant", OPTION_VARIANT, "NAME", .doc = "Run only the variants so named, and uncapped"},
        {"time-limit", OPTION_TIME_LIMIT, "SECONDS",
         .doc = "Stop before a round of runs that would end later"},
        {"retry", OPTION_RETRY, .doc = "Repeat the runs that did not pass"},
        {"dry-run", OPTION_DRY_RUN, .doc = "Print the commands in order, and run none"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "SUITE.ini\nNAME",
        .doc = "Run a suite's applications uncapped and under each policy, repeatedly and in "
               "shuffled order, and compare their energy and time. The same command resumes.\v"
               "Without a suite, it lists those installed. The exit status is 0 if every run "
               "passed, 1 if not, and 3 if the time limit left runs to do."};
    struct request request = {.campaign.time_limit_s = INFINITY};
    request.plan = (struct plan_request){request.suite.text, request.directory.text, false,
                                         json_array(),       json_array(),           json_array()};
    argp_parse(&parser, argc, argv, 0, nullptr, &request);

    struct error error;
    json_t *plan = plan_create(&request.plan, &error);
    const int status = plan ? benchmark(&request, plan) : command_fail(&error);
    json_decref(plan);
    json_decref(request.plan.assignments);
    json_decref(request.plan.applications);
    json_decref(request.plan.variants);
    return status;
}

const struct command bench_command = {"bench", "compare policies on real applications", run};
