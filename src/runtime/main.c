/* runtime.so: the life of a node's helper thread, from MPI_Init to MPI_Finalize. */
#include "board/check_in.h"
#include "runtime/borrowed_meter.h"
#include "runtime/loop.h"
#include "runtime/rows.h"

#include <fenv.h>
#include <locale.h>
#include <stdlib.h>

/* A job that is over by then needs no counters, and starting LIKWID takes half as long. */
static constexpr double sampler_delay_s = 0.02;

struct run {
    locale_t locale;
    struct job job;
    struct watch watch;
    struct governor governor;
    struct recorder recorder;
};

/* A pinned rank that shares its CPU with us holds up all the others. */
static void step_aside(const struct job *job, socket_set shared)
{
    struct cpus ours = {};
    for (int s = 0; s < job->topology.socket_count; s++)
        if ((job->placement.used & ~shared) >> s & 1)
            ours = cpus_union(&ours, &job->topology.sockets[s].cpus);
    struct cpus spare = cpus_without(&ours, &job->placement.bound);
    if (cpus_bind(&spare) < 0)
        cpus_bind(&job->placement.bound);
}

static void warn_if_blind(struct job *job, const struct watch *watch, const struct throttle *first)
{
    if (watch->meter_failure.text[0] && first->readable)
        job_warn(job, "energy is not measured", watch->meter_failure.text);
    else if (watch->meter_failure.text[0])
        job_warn(job, "nothing is capped or measured", first->reason.text);
}

static bool outlasts(const struct job *job, double seconds)
{
    struct pollfd done = {.fd = job->launch->ranks_done, .events = POLLIN};
    return clock_poll_until(&done, 1, clock_now() + seconds - job_elapsed(job)) <= 0;
}

static void steer(struct run *run, const char *objection)
{
    struct job *job = &run->job;
    const struct launch *launch = job->launch;
    struct error error;
    if (topology_load(&job->topology, job->settings.sysroot.text, launch->environment, &error) <
        0) {
        job->topology.socket_count = 0;
        objection = objection ? objection : error.text;
    }
    node_meter_find(&job->node_meter, job->settings.sysroot.text);
    placement_find(&job->placement, launch, &job->topology);
    if (watch_open(&run->watch, job, &error) < 0) {
        job_warn(job, "nothing is capped", error.text);
        return;
    }
    governor_open(&run->governor, job, objection);
    governor_enforce(&run->governor, false);
    borrowed_meter_offer(&run->governor, &run->watch);
    warn_if_blind(job, &run->watch, &run->governor.throttles[0]);

    step_aside(job, run->governor.tenancy.shared);
    recorder_open(&run->recorder, &run->watch, &run->governor);
    if (job->topology.socket_count && outlasts(job, sampler_delay_s))
        watch_start_sampler(&run->watch);
    check_in_sweep();

    loop_run(job, &run->watch, &run->governor, &run->recorder);
    governor_finish(&run->governor);
    rows_save(job, &run->governor);
    recorder_submit(&run->recorder);
}

static struct run *start(const struct launch *launch)
{
    /* The thread has inherited the application's floating-point traps and its decimal mark. */
    fesetenv(FE_DFL_ENV);
    struct run *run = calloc(1, sizeof *run);
    if (!run || !(run->locale = newlocale(LC_ALL_MASK, "C", nullptr))) {
        say("nothing is capped: out of memory");
        free(run);
        return nullptr;
    }
    uselocale(run->locale);

    struct error fault;
    run->job.launch = launch;
    bool sound = settings_load(&run->job.settings, launch->environment, &fault) == 0;
    if (run->job.settings.policy != POLICY_OFF)
        steer(run, sound ? nullptr : fault.text);
    watch_close(&run->watch);
    governor_close(&run->governor);
    return run;
}

static void conclude(struct run *run)
{
    recorder_close(&run->recorder);
    uselocale(LC_GLOBAL_LOCALE);
    freelocale(run->locale);
    free(run);
}

EXPORTED const struct runtime pcap_mpi_runtime = {start, conclude};
