#include "cli/command.h"

#include "base/clock.h"
#include "base/installation.h"
#include "hardware/meter.h"
#include "keeper/client.h"
#include "keeper/journal.h"
#include "model/advisor.h"
#include "sampler/client.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* A FAULT stops jobs from being capped; a LIMIT leaves them with less to go by. */
enum verdict { FINE, LIMIT, FAULT };

static struct settings settings;
static struct topology topology;
static bool faulty;

__attribute__((format(printf, 4, 5))) static void finding(enum verdict verdict, const char *subject,
                                                          const char *fix, const char *format, ...)
{
    static const char *const words[] = {"ok", "limit", "FAULT"};
    printf("%-6s%-10s", words[verdict], subject);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf(fix ? "\n%16sfix: %s\n" : "\n", "", fix);
    faulty |= verdict == FAULT;
}

static void check_installation(void)
{
    struct path library = installation_path("lib/libpcap_mpi.so");
    struct path runtime = installation_companion("runtime.so");
    const char *missing = access(library.text, R_OK) < 0   ? library.text
                          : access(runtime.text, R_OK) < 0 ? runtime.text
                                                           : NULL;
    if (missing)
        finding(FAULT, "library", "run 'make install' again", "%s is missing", missing);
    else
        finding(FINE, "library", NULL, "%s", library.text);
}

static const char *fix_for_no_cap(void)
{
    if (strcmp(topology.processor.vendor, "GenuineIntel") == 0)
        return "modprobe intel_rapl_msr; a virtual machine has no RAPL. To try pcap-mpi "
               "without it: pcap-mpi simulate";
    if (topology.processor.family == 0x17)
        return "enable HSMP in the BIOS, and load AMD's sysfs driver (AMDESE/amd_hsmp) with "
               "f17h_support=1";
    return "enable HSMP in the BIOS ('Auto' means off) and modprobe amd_hsmp; a virtual machine "
           "has none. To try pcap-mpi without it: pcap-mpi simulate";
}

/* Takes a lease and gives it back, which writes no cap. */
static void check_lease(const struct cap *cap, double cap_w)
{
    const int package = cap->device.package;
    struct error error;
    struct keeper *keeper = keeper_create(settings.sysroot.text, environ, &error);
    if (keeper && keeper_acquire(keeper, cap, 1, &cap_w, &error) == 0) {
        keeper_release(keeper, package, &error);
        finding(FINE, "caps", NULL, "socket %d: %g W, through %s", package, cap_w,
                cap->backend->name);
    } else {
        finding(FAULT, "caps", "as root: install -d -m 2770 -g GROUP " JOURNAL_DIRECTORY, "%s",
                error.text);
    }
    keeper_destroy(keeper);
}

static bool has_journal(int package)
{
    return access(journal_path(settings.sysroot.text, package).text, F_OK) == 0;
}

static void check_caps(void)
{
    for (int s = 0; s < topology.socket_count; s++) {
        static struct cap cap;
        struct cap_state state;
        struct error error;
        const int package = topology.sockets[s].package;
        if (cap_find(&cap, settings.sysroot.text, &topology, package, &error) < 0 ||
            cap_read(&cap, &state, &error) < 0) {
            finding(FAULT, "caps", fix_for_no_cap(), "%s", error.text);
            return;
        }
        if (cap_check_writable(&cap, &error) < 0) {
            finding(FAULT, "caps", "let a trusted group write it: see docs/hardware.md", "%s",
                    error.text);
            return;
        }
        if (has_journal(package))
            finding(LIMIT, "caps", "if no job is running: pcap-mpi restore",
                    "socket %d: a job has capped it to %g W", package, cap_state_watts(&state));
        else
            check_lease(&cap, cap_state_watts(&state));
    }
}

static void check_meters(void)
{
    for (int s = 0; s < topology.socket_count; s++) {
        static struct meter meter;
        struct error error;
        const int package = topology.sockets[s].package;
        if (meter_find(&meter, settings.sysroot.text, package, clock_now(), &error) < 0) {
            finding(LIMIT, "meter", "load amd_hsmp, or let users read RAPL's energy_uj", "%s",
                    error.text);
            return;
        }
        clock_sleep(0.1);
        double watts = meter_read(&meter, clock_now());
        if (isnan(watts))
            finding(LIMIT, "meter", "check the driver", "socket %d: %s gives no plausible reading",
                    package, meter.backend->name);
        else
            finding(FINE, "meter", NULL, "socket %d: %.0f W, through %s", package, watts,
                    meter.backend->name);
    }
}

static void check_counters(void)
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
        finding(FINE, "counters", NULL, "%s", sampler_source(sampler));
    else
        finding(LIMIT, "counters", "only policy predict needs them: see docs/counters.md", "%s",
                sampler_failure(sampler) ? sampler_failure(sampler) : "none");
    sampler_destroy(sampler);
}

static void check_model(void)
{
    struct error error;
    struct cap_model *model =
        cap_model_open(settings.model.text, &topology, MODEL_MUST_FIT, &error);
    if (model)
        finding(FINE, "model", NULL, "%s", cap_model_path(model));
    else
        finding(LIMIT, "model", "only policy predict needs one: train it with 'pcap-mpi train'",
                "%s", error.text);
    cap_model_close(model);
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        .doc = "Tell what works on this node for this user, and the fix for what doesn't. It sets "
               "no cap. The exit status is 0 if jobs can be capped."};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);

    struct error error;
    check_installation();
    if (settings_load(&settings, environ, &error) < 0)
        finding(FAULT, "settings", "correct it; until then jobs run uncapped", "%s", error.text);
    else
        finding(FINE, "settings", NULL, "policy %s", settings_policy_name(settings.policy));
    if (topology_load(&topology, settings.sysroot.text, environ, &error) < 0) {
        finding(FAULT, "topology", "check that lstopo works", "%s", error.text);
        return STATUS_FAILED;
    }
    finding(FINE, "topology", NULL, "%d x %s%s", topology.socket_count,
            topology.processor.name[0] ? topology.processor.name : "unknown processor",
            topology.simulated ? " (simulated)" : "");
    check_caps();
    check_meters();
    check_counters();
    check_model();
    return faulty ? STATUS_FAILED : 0;
}

const struct command doctor_command = {
    "doctor", "tell what works on this node, and the fix for what doesn't", run};
