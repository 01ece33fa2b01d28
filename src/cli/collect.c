#include "cli/command.h"

#include "campaign/campaign.h"
#include "campaign/import.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In three runs of keys: for both kinds of campaign, for one kind, and for likwid-perfctr's files.
 */
enum {
    OPTION_APPLICATION = 256,
    OPTION_MERGE,
    OPTION_LIKWID,

    OPTION_QUICK,
    OPTION_PRESET,
    OPTION_WAIT,
    OPTION_CHARACTERISE,
    OPTION_MEASURE,
    OPTION_CAPS,
    OPTION_ROUNDS,
    OPTION_REPEATS,

    OPTION_SOCKET,
    OPTION_X,
    OPTION_Y,
    OPTION_FOUND,
    OPTION_POWER,
    OPTION_HOST,
    OPTION_END,
};

static const struct argp_option options[] = {
    {"output", 'o', "TRIALS.csv", .doc = "The table to add to"},
    {"application", OPTION_APPLICATION, "NAME", .doc = "Its name there (default: the program's)"},
    {.doc = "A campaign:"},
    {"quick", OPTION_QUICK, .doc = "Tour all caps in one run, instead of a run for each pair"},
    {"wait", OPTION_WAIT, "SECONDS", .doc = "t0: let the program start up (default: 10)"},
    {"characterise", OPTION_CHARACTERISE, "SECONDS", .doc = "t1: under cap X (default: 10)"},
    {"measure", OPTION_MEASURE, "SECONDS",
     .doc = "t2: under cap Y (default: 15), or under each cap of a tour (default: 5)"},
    {"preset", OPTION_PRESET, "10/15|60/120|120/300", .doc = "Schiffmann's t1 and t2"},
    {"caps", OPTION_CAPS, "W,W,...",
     .doc = "The caps, with the one found among them (default: 50, 60, ... 100% of that)"},
    {"rounds", OPTION_ROUNDS, "N", .doc = "Tours in the run of --quick (default: 3)"},
    {"repeats", OPTION_REPEATS, "N", .doc = "Make the whole campaign so often (default: 1)"},
    {.doc = "What was measured elsewhere:"},
    {"merge", OPTION_MERGE, .doc = "Add tables of trials, or the directories of PCAP_MPI_ROWS"},
    {"likwid", OPTION_LIKWID, .doc = "Add one trial, from likwid-perfctr -O during t1 and t2"},
    {"socket", OPTION_SOCKET, "CPUS", .doc = "A socket's CPUs, as in 0-63,128-191; once for each"},
    {"cap-x", OPTION_X, "W", .doc = "The cap during t1"},
    {"cap-y", OPTION_Y, "W", .doc = "The cap during t2"},
    {"cap-found", OPTION_FOUND, "W", .doc = "The cap that stands for uncapped"},
    {"power", OPTION_POWER, "W",
     .doc = "A socket's power during t2, once for each (default: from the package's energy)"},
    {"host", OPTION_HOST, "NAME", .doc = "The node"},
    {},
};

struct request {
    struct trial_campaign campaign; /* whose `command` holds the arguments of any mode */
    struct likwid_trial likwid;
    bool given[OPTION_END];
};

static const char *option_name(int key)
{
    const struct argp_option *option = options;
    while (option->key != key)
        option++;
    return option->name;
}

/* The jobs take the plan from the environment. */
static void pass_on(const struct argp_state *state, int key, const char *variable,
                    const char *value)
{
    struct settings trial;
    struct error error;
    settings_default(&trial);
    if (settings_set(&trial, variable, value, &error) < 0)
        argp_error(state, "--%s%s", option_name(key), error.text + strlen(variable));
    setenv(variable, value, true);
}

static void parse_preset(const struct argp_state *state, char *value)
{
    if (strcmp(value, "10/15") != 0 && strcmp(value, "60/120") != 0 &&
        strcmp(value, "120/300") != 0)
        argp_error(state, "--preset takes 10/15, 60/120 or 120/300, not '%s'", value);
    setenv("PCAP_MPI_CHARACTERISE", strsep(&value, "/"), true);
    setenv("PCAP_MPI_HOLD", value, true);
}

static void parse_likwid(int key, const char *value, const struct argp_state *state,
                         struct likwid_trial *trial)
{
    if (key == OPTION_HOST) {
        trial->host = value;
    } else if (key == OPTION_SOCKET) {
        struct cpus cpus;
        if (cpus_parse(value, &cpus) < 0 || trial->socket_count == MAX_SOCKETS)
            argp_error(state, "--socket takes CPUs as in 0-63,128-191, up to %d times",
                       MAX_SOCKETS);
        for (int s = 0; s < trial->socket_count; s++)
            if (cpus_overlap(&cpus, &trial->sockets[s]))
                argp_error(state, "--socket %s shares a CPU with an earlier one", value);
        trial->sockets[trial->socket_count++] = cpus;
    } else {
        if (trial->powers_w.count == MAX_SOCKETS && key == OPTION_POWER)
            argp_error(state, "give --power once for each --socket");
        double *field = key == OPTION_X       ? &trial->character_cap_w
                        : key == OPTION_Y     ? &trial->trial_cap_w
                        : key == OPTION_FOUND ? &trial->found_cap_w
                                              : &trial->powers_w.values[trial->powers_w.count++];
        *field = command_number(state, path_format("--%s", option_name(key)).text, value, 1, 2000);
    }
}

static void check_likwid(const struct argp_state *state, struct request *request)
{
    struct likwid_trial *trial = &request->likwid;
    char **files = request->campaign.command;
    static const int needed[] = {OPTION_APPLICATION, OPTION_SOCKET, OPTION_X, OPTION_Y,
                                 OPTION_FOUND};
    for (int i = 0; i < COUNT_OF(needed); i++)
        if (!request->given[needed[i]])
            argp_error(state, "--likwid needs --%s", option_name(needed[i]));
    if (!files[1] || files[2])
        argp_error(state, "--likwid takes two files: the output during t1, and during t2");
    if (trial->powers_w.count && trial->powers_w.count != trial->socket_count)
        argp_error(state, "give --power once for each --socket");
    if (fmax(trial->character_cap_w, trial->trial_cap_w) > trial->found_cap_w)
        argp_error(state, "neither --cap-x nor --cap-y can be above --cap-found");
    trial->character_file = files[0];
    trial->trial_file = files[1];
}

static bool applies(const bool *given, int key)
{
    if (key >= OPTION_SOCKET)
        return given[OPTION_LIKWID];
    if (key == OPTION_MERGE)
        return !given[OPTION_LIKWID];
    if (given[OPTION_LIKWID] || given[OPTION_MERGE])
        return key < OPTION_QUICK;
    return given[OPTION_QUICK] ? key != OPTION_PRESET && key != OPTION_CHARACTERISE
                               : key != OPTION_ROUNDS;
}

static void check(const struct argp_state *state, struct request *request)
{
    const bool *given = request->given;
    const char *mode = given[OPTION_LIKWID]  ? "--likwid"
                       : given[OPTION_MERGE] ? "--merge"
                       : given[OPTION_QUICK] ? "--quick"
                                             : "a campaign with a run for each pair of caps";
    for (int key = OPTION_APPLICATION; key < OPTION_END; key++)
        if (given[key] && !applies(given, key))
            argp_error(state, "--%s is not for %s", option_name(key), mode);
    if (!request->campaign.table || strcmp(request->campaign.table, "-") == 0)
        argp_error(state, "name the table's file with -o");
    if (!request->campaign.command)
        argp_error(state, "give a command, such as '-- mpirun -n 2 ./app', or the files to add");
    if (given[OPTION_LIKWID])
        check_likwid(state, request);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    static const char *const variables[OPTION_END] = {[OPTION_WAIT] = "PCAP_MPI_WAIT",
                                                      [OPTION_CHARACTERISE] =
                                                          "PCAP_MPI_CHARACTERISE",
                                                      [OPTION_MEASURE] = "PCAP_MPI_HOLD",
                                                      [OPTION_CAPS] = "PCAP_MPI_ALLOWED_CAPS",
                                                      [OPTION_ROUNDS] = "PCAP_MPI_ROUNDS"};
    struct request *request = state->input;
    const bool is_ours = key >= OPTION_APPLICATION && key < OPTION_END;
    if (is_ours)
        request->given[key] = true;
    if (is_ours && variables[key])
        pass_on(state, key, variables[key], value);
    else if (is_ours && key >= OPTION_SOCKET)
        parse_likwid(key, value, state, &request->likwid);
    else if (key == OPTION_PRESET)
        parse_preset(state, value);
    else if (key == OPTION_REPEATS)
        request->campaign.repeats = (int)command_integer(state, "--repeats", value, 1, 1000);
    else if (key == OPTION_APPLICATION)
        request->campaign.application = value;
    else if (key == 'o')
        request->campaign.table = value;
    else if (key == ARGP_KEY_ARGS)
        request->campaign.command = state->argv + state->next;
    else if (key == ARGP_KEY_END)
        check(state, request);
    else if (!is_ours)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static int launch(struct trial_campaign *campaign, struct error *error)
{
    /* Each of up to four event sets needs an interval of every stint. */
    const double least_intervals = 4, least_stint_s = 0.04;
    struct settings *settings = &campaign->settings;
    setenv("PCAP_MPI_POLICY", "collect", true);
    setenv("PCAP_MPI_REPORT", "none", false);
    if (campaign->quick)
        setenv("PCAP_MPI_HOLD", "5", false);
    if (settings_load(settings, environ, error) < 0)
        return -1;
    const double stint_s =
        fmin(settings->hold_s, campaign->quick ? INFINITY : settings->characterise_s);
    if (stint_s < least_stint_s)
        return error_set(error, "t1 and t2 must be at least %g s", least_stint_s);
    settings->interval_s = fmin(settings->interval_s, stint_s / least_intervals);
    setenv("PCAP_MPI_INTERVAL", path_format("%.17g", settings->interval_s).text, true);
    return trial_campaign_run(campaign, error);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        options, parse_option,
        "-o TRIALS.csv -- COMMAND...\n-o TRIALS.csv --merge ROWS...\n-o TRIALS.csv --likwid T1 T2",
        .doc = "Measure an MPI job under a grid of caps, on all its nodes. Each run is ended once "
               "it is measured. If a campaign is interrupted, the same command resumes it."};
    struct request request = {.campaign.repeats = 1, .likwid.host = ""};
    struct trial_campaign *campaign = &request.campaign;
    struct error error;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, nullptr, &request);
    campaign->quick = request.given[OPTION_QUICK];
    int result;
    if (request.given[OPTION_LIKWID])
        result = import_likwid(campaign->table, campaign->application, &request.likwid, &error);
    else if (request.given[OPTION_MERGE])
        result = import_rows(campaign->table, campaign->application, campaign->command, &error);
    else
        result = launch(campaign, &error);
    return result < 0 ? command_fail(&error) : 0;
}

const struct command collect_command = {"collect", "measure a job under a grid of caps", run};
