#include "cli/command.h"

#include "base/file.h"
#include "base/interrupts.h"
#include "base/preload.h"
#include "base/subprocess.h"
#include "sim/node.h"
#include "sim/sweep.h"
#include "sim/workloads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

enum { OPTION_WORKLOAD = 256, OPTION_SEED, OPTION_NO_METER, OPTION_TRUTH, OPTION_SWEEP };

struct request {
    struct sim_options options;
    const char *truth_path;
    long sweep_rows;
    char **command;
};

static void refuse_workload(const struct argp_state *state, const char *name)
{
    struct error known = {""};
    for (const struct named_workload *entry = named_workloads; entry->name; entry++)
        error_set(&known, "%s %s", known.text, entry->name);
    argp_error(state, "there is no workload '%s'; there are:%s", name, known.text);
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case OPTION_WORKLOAD:
        request->options.workload = workload_find(value);
        if (!request->options.workload)
            refuse_workload(state, value);
        return 0;
    case OPTION_SEED:
        request->options.seed = command_integer(state, "--seed", value, 0, LONG_MAX);
        return 0;
    case OPTION_NO_METER:
        request->options.without_meter = true;
        return 0;
    case OPTION_TRUTH:
        request->truth_path = value;
        return 0;
    case OPTION_SWEEP:
        request->sweep_rows = command_integer(state, "--sweep", value, 1, 100000000);
        return 0;
    case ARGP_KEY_ARGS:
        request->command = state->argv + state->next;
        return 0;
    case ARGP_KEY_END:
        if (!request->command == !request->sweep_rows)
            argp_error(state, "give a command, such as '-- mpirun -n 2 ./app', or else --sweep");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int preload(const void *command, struct error *)
{
    preload_library(command);
    return 0;
}

/* Returns the command's exit status, as a shell would give it. */
static int host(struct sim_node *node, char **command)
{
    const struct subprocess_plan plan = {command, SUBPROCESS_ATTACHED, nullptr, preload, command};
    struct subprocess job;
    struct error error;
    setenv("PCAP_MPI_SYSROOT", sim_node_sysroot(node), true);
    if (subprocess_start(&job, &plan, &error) < 0)
        return command_fail(&error);
    prctl(PR_SET_TIMERSLACK, 1);
    while (!subprocess_has_ended(&job))
        sim_node_run(node, interrupts_descriptor());
    subprocess_end(&job, 0);
    return job.status;
}

static int simulate(const struct request *request)
{
    struct error error;
    struct sim_node *node = sim_node_create(&request->options, &error);
    if (!node)
        return command_fail(&error);
    int status = host(node, request->command);
    struct path truth =
        path_format("{\"simulated\": true, \"energy_j\": %.3f}\n", sim_node_job_energy(node));
    sim_node_destroy(node);
    if (request->truth_path &&
        file_replace(request->truth_path, truth.text, strlen(truth.text), &error) < 0)
        return command_fail(&error);
    return status;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"workload", OPTION_WORKLOAD, "NAME",
         .doc = "Take the program for this published code, such as bt or sp, instead of judging "
                "it by the memory that it touches"},
        {"seed", OPTION_SEED, "N", .doc = "Seed the noise (default: 1)"},
        {"no-meter", OPTION_NO_METER, .doc = "Leave out the power sensors"},
        {"truth", OPTION_TRUTH, "FILE", .doc = "Write the job's true energy there, as JSON"},
        {"sweep", OPTION_SWEEP, "ROWS", .doc = "Run nothing; print simulated training data"},
        {},
    };
    static const struct argp parser = {
        options, parse_option, "-- COMMAND...\n--sweep ROWS",
        .doc = "Run an MPI job under the library, on a simulated two-socket EPYC 7702 whose caps "
               "really slow the ranks. It needs no privileges."};
    struct request request = {.options.seed = 1};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, nullptr, &request);
    if (request.command)
        return simulate(&request);
    sweep_write(stdout, request.sweep_rows, request.options.seed);
    return 0;
}

const struct command simulate_command = {"simulate", "run a real job on a simulated node", run};
