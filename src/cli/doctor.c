#include "cli/command.h"

#include "base/clock.h"
#include "base/installation.h"
#include "cli/doctor.h"
#include "model/advisor.h"
#include "sampler/client.h"

#include <unistd.h>

static struct settings settings;
static struct topology topology;

static void check_installation()
{
    struct path library = installation_path("lib/libpcap_mpi.so");
    struct path runtime = installation_companion("runtime.so");
    const char *missing = access(library.text, R_OK) < 0   ? library.text
                          : access(runtime.text, R_OK) < 0 ? runtime.text
                                                           : nullptr;
    if (missing)
        finding(FAULT, "library", "run 'make install' again", "%s is missing", missing);
    else
        finding(FINE, "library", nullptr, "%s", library.text);
}

static void check_settings()
{
    const struct site *site = &settings.site;
    struct error error;
    if (settings_load(&settings, environ, &error) < 0)
        finding(FAULT, "settings", "correct it; until then jobs run uncapped", "%s", error.text);
    else if (site->rollout != ROLLOUT_CAP)
        finding(LIMIT, "settings", "to cap, set 'rollout = cap' in /etc/pcap-mpi.conf",
                "the site lets jobs %s",
                site->rollout == ROLLOUT_OFF ? "do nothing" : "only watch");
    else
        finding(FINE, "settings", nullptr, "policy %s", settings_policy_name(settings.policy));
    if (site->report_directory.text[0] && access(site->report_directory.text, W_OK | X_OK) < 0)
        finding(LIMIT, "reports", "as root: install -d -m 1777 DIRECTORY", "cannot write %s: %m",
                site->report_directory.text);
}

static void check_counters()
{
    static struct sampler_start start = {.protocol = SAMPLER_PROTOCOL, .rank_count = 1};
    start.source = settings.counters;
    start.interval_s = settings.interval_s;
    start.topology = topology;
    start.ranks[0] = (struct sampled_rank){getpid(), 1};
    struct sampler *sampler = sampler_create(&start, settings.sysroot.text, environ);
    if (!sampler)
        return;
    if (sampler_await(sampler, clock_now() + 30) == SAMPLER_READY)
        finding(FINE, "counters", nullptr, "%s", sampler_source(sampler));
    else
        finding(LIMIT, "counters", "only policy predict needs them: see docs/counters.md", "%s",
                sampler_failure(sampler) ? sampler_failure(sampler) : "none");
    sampler_destroy(sampler);
}

static void check_model()
{
    struct error error;
    struct cap_model *model =
        cap_model_open(settings.model.text, &topology, MODEL_MUST_FIT, &error);
    if (model)
        finding(FINE, "model", nullptr, "%s", cap_model_path(model));
    else
        finding(LIMIT, "model", "only policy predict needs one: train it with 'pcap-mpi train'",
                "%s", error.text);
    cap_model_close(model);
}

enum { OPTION_CALIBRATE = 256 };

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key != OPTION_CALIBRATE)
        return ARGP_ERR_UNKNOWN;
    *(double *)state->input = value ? command_number(state, "--calibrate", value, 0.05, 600) : 5;
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"calibrate", OPTION_CALIBRATE, "SECONDS", OPTION_ARG_OPTIONAL,
         .doc = "Load and cap each socket in turn, for SECONDS (5) a step, and print the settings "
                "that suit the node. It needs an idle node, and a user who may write the device"},
        {},
    };
    static const struct argp parser = {
        options, parse_option,
        .doc = "Tell what works on this node for this user, and the fix for what doesn't. It sets "
               "no cap, unless it calibrates. The exit status is 0 if jobs can be capped."};
    double step_s = 0;
    argp_parse(&parser, argc, argv, 0, nullptr, &step_s);

    struct error error;
    check_installation();
    check_settings();
    if (topology_load(&topology, settings.sysroot.text, environ, &error) < 0) {
        finding(FAULT, "topology", "check that lstopo works", "%s", error.text);
        return STATUS_FAILED;
    }
    finding(FINE, "topology", nullptr, "%d x %s%s", topology.socket_count,
            topology.processor.name[0] ? topology.processor.name : "unknown processor",
            topology.simulated ? " (simulated)" : "");
    if (step_s > 0) {
        doctor_calibrate(settings.sysroot.text, &topology, step_s);
    } else {
        doctor_check_power(settings.sysroot.text, &topology);
        check_counters();
        check_model();
    }
    return findings_have_fault() ? STATUS_FAILED : 0;
}

const struct command doctor_command = {
    "doctor", "tell what works on this node, and the fix for what doesn't", run};
