#include "runtime/governor.h"

#include "control/grid.h"
#include "keeper/journal.h"

#include <math.h>

static const char not_capped[] = "nothing is capped";

static struct throttle *end_of(struct governor *governor)
{
    return governor->throttles + governor->job->topology.socket_count;
}

static int need_keeper(struct governor *governor, struct error *error)
{
    if (!governor->keeper)
        governor->keeper = keeper_create(governor->job->settings.sysroot.text,
                                         governor->job->launch->environment, error);
    return governor->keeper ? 0 : -1;
}

static void dismiss_keeper(struct governor *governor)
{
    keeper_destroy(governor->keeper);
    governor->keeper = nullptr;
}

/* Whatever the policy: a leftover cap would slow this job, and pass for the node's own. */
static void clear_leftovers(struct governor *governor)
{
    int packages[MAX_SOCKETS];
    struct error error;
    if (journal_list(governor->job->settings.sysroot.text, packages) > 0 &&
        (need_keeper(governor, &error) < 0 || keeper_recover(governor->keeper, &error) < 0))
        job_warn(governor->job, "this job may run slowly", error.text);
}

/* Policy auto does without a model, unless the user named one. */
static int open_model(struct governor *governor, struct error *error)
{
    const struct job *job = governor->job;
    const struct path path = job_path(job, job->settings.model.text);
    const bool open_loop = job->settings.policy == POLICY_PREDICT;
    if (job->settings.policy == POLICY_FIXED || job->settings.policy == POLICY_COLLECT)
        return 0;
    governor->model = cap_model_open(path.text, &job->topology,
                                     open_loop ? MODEL_MUST_FIT : MODEL_IS_A_HINT, error);
    return governor->model || (!open_loop && !path.text[0]) ? 0 : -1;
}

/* Slowing the sockets keeps the GPUs on for longer, which may cost more than it saves. */
static int check_node_power(const struct job *job, struct error *error)
{
    if (job->settings.policy != POLICY_AUTO || job->node_meter.name ||
        !isnan(job->settings.base_power_w) || !node_has_gpus(job->settings.sysroot.text))
        return 0;
    return error_set(error, "the node has GPUs but no power meter; set PCAP_MPI_BASE_POWER");
}

static void only_monitor(struct governor *governor, const char *reason)
{
    for (struct throttle *throttle = governor->throttles; throttle < end_of(governor); throttle++)
        if (throttle->readable)
            error_set(&throttle->reason, "%s", reason);
    governor->policy = nullptr;
    dismiss_keeper(governor);
}

void governor_open(struct governor *governor, struct job *job, const char *objection)
{
    governor->job = job;
    governor->outcome = outcome_missing();
    governor->policy = policy_find(job->settings.policy);
    tenancy_open(&governor->tenancy, job);
    clear_leftovers(governor);
    bool any_cap = false;
    for (int s = 0; s < job->topology.socket_count; s++)
        any_cap |= throttle_open(&governor->throttles[s], job, s) == 0;

    struct error error;
    if (!objection && governor->policy && !any_cap)
        objection = governor->throttles[0].reason.text;
    if (!objection && governor->policy &&
        (check_node_power(job, &error) < 0 || need_keeper(governor, &error) < 0 ||
         open_model(governor, &error) < 0 ||
         tenancy_watch_neighbours(&governor->tenancy, job, &error) < 0))
        objection = error.text;

    if (objection)
        job_warn(job, not_capped, objection);
    if (objection)
        only_monitor(governor, objection);
    else if (job->settings.site.rollout == ROLLOUT_MONITOR)
        only_monitor(governor, "the site lets jobs only watch");
    else if (!governor->policy)
        only_monitor(governor, "it only watches; set PCAP_MPI_POLICY to cap");
    else
        governor_take_sockets(governor);
}

/* The policy starts afresh when the job takes another socket, but the run's figures go on. */
struct outcome governor_outcome(const struct governor *governor)
{
    struct outcome earlier = governor->outcome;
    if (!governor->state || !governor->policy || !governor->policy->outcome)
        return earlier;
    const struct outcome latest = governor->policy->outcome(governor->state);
    earlier.status[0] = '\0';
    return outcome_combine(&earlier, &latest);
}

static void stop_policy(struct governor *governor)
{
    governor->outcome = governor_outcome(governor);
    if (governor->policy && governor->state)
        governor->policy->destroy(governor->state);
    governor->state = nullptr;
}

void governor_close(struct governor *governor)
{
    stop_policy(governor);
    cap_model_close(governor->model);
    tenancy_close(&governor->tenancy);
    for (int s = 0; s < MAX_SOCKETS; s++)
        throttle_close(&governor->throttles[s]);
}

static int lease(struct governor *governor, int socket)
{
    struct throttle *throttle = &governor->throttles[socket];
    if (!throttle->readable)
        return -1;
    if (!(governor->job->placement.used >> socket & 1))
        return error_set(&throttle->reason, "the job does not run on this socket");
    if (governor->tenancy.shared >> socket & 1)
        return error_set(&throttle->reason, "Slurm did not give the job all of socket %d",
                         throttle->cap.device.package);
    return throttle->leased ? 0 : throttle_lease(throttle, governor->keeper);
}

int governor_hold_socket(struct governor *governor, int socket)
{
    const struct throttle *throttle = &governor->throttles[socket];
    const socket_set ours = governor->job->placement.used & ~governor->tenancy.shared;
    struct error ignored; /* The report says already that the socket is not measured. */
    if (throttle->leased)
        return 0;
    if (governor->policy || !throttle->readable || !(ours >> socket & 1) ||
        need_keeper(governor, &ignored) < 0)
        return -1;
    return keeper_acquire(governor->keeper, &throttle->cap, 1, nullptr, &ignored);
}

/* Policy auto takes any advice for a cap that costs 5%. The highest range errs on the safe side. */
static void aim_model(struct cap_model *model, const struct policy_setup *setup)
{
    const struct settings *settings = setup->settings;
    struct cap_range highest = {};
    for (int s = 0; s < setup->socket_count; s++)
        highest = setup->ranges[s].found_w > highest.found_w ? setup->ranges[s] : highest;
    cap_model_aim(model,
                  &(struct aim){settings->policy == POLICY_AUTO ? 5 : settings->slowdown_percent,
                                highest.found_w, grid_of(&settings->allowed_caps_w, highest)});
}

static void start_policy(struct governor *governor)
{
    const struct job *job = governor->job;
    struct policy_setup setup = {.settings = &job->settings,
                                 .socket_count = job->topology.socket_count};
    setup.alone = launch_has_whole_job(job->launch);
    if (governor->model)
        setup.advisor = (struct advisor){cap_model_propose, governor->model};
    for (int s = 0; s < setup.socket_count; s++) {
        double found_w = governor->throttles[s].leased ? governor->throttles[s].found_w : NAN;
        setup.ranges[s] = (struct cap_range){found_w * job->settings.floor_percent / 100, found_w};
    }
    if (governor->model)
        aim_model(governor->model, &setup);
    stop_policy(governor);
    governor->decision = policy_uncapped(&setup);
    governor->state = governor->policy->create(&setup);
    if (governor->state)
        governor_decide(governor, nullptr);
    else
        governor_stand_down(governor, "out of memory");
}

void governor_take_sockets(struct governor *governor)
{
    if (!governor->policy)
        return;
    struct job *job = governor->job;
    const char *refusal = nullptr;
    bool any = false;
    for (int s = 0; s < job->topology.socket_count; s++) {
        if (lease(governor, s) == 0)
            any = true;
        else if (!refusal && job->placement.used >> s & 1)
            refusal = governor->throttles[s].reason.text;
    }
    if (refusal)
        job_warn(job, any ? "not every socket is capped" : not_capped, refusal);
    if (any) {
        start_policy(governor);
    } else {
        stop_policy(governor);
        governor->policy = nullptr;
        dismiss_keeper(governor);
    }
}

bool governor_glance(struct governor *governor, const struct glance *glance)
{
    return governor->state && governor->policy->glance &&
           governor->policy->glance(governor->state, glance);
}

void governor_decide(struct governor *governor, const struct observation *observation)
{
    struct error error;
    if (governor->state &&
        governor->policy->decide(governor->state, observation, &governor->decision, &error) < 0)
        governor_stand_down(governor, error.text);
}

void governor_enforce(struct governor *governor, bool paused)
{
    if (governor->keeper)
        keeper_renew(governor->keeper);
    if (!governor->policy)
        return;
    tenancy_review(&governor->tenancy);
    for (int s = 0; s < governor->job->topology.socket_count; s++) {
        struct throttle *throttle = &governor->throttles[s];
        const char *hindrance = nullptr;
        if (!governor->tenancy.known)
            hindrance = "checking for other users' work";
        else if (governor->tenancy.visited >> s & 1)
            hindrance = "another user's work runs on this socket";
        else if (paused)
            hindrance = "paused by the application";
        struct choice choice = hindrance ? (struct choice){throttle->found_w, hindrance}
                                         : governor->decision.sockets[s];
        struct error error;
        if (throttle->leased && throttle_set(throttle, governor->keeper, choice, &error) < 0)
            governor_stand_down(governor, error.text);
    }
}

void governor_verify(struct governor *governor, const struct observation *observation)
{
    for (int s = 0; s < governor->job->topology.socket_count; s++) {
        struct error error;
        if (throttle_verify(&governor->throttles[s], observation->sockets[s].power_w,
                            observation->duration_s, &error) < 0)
            governor_stand_down(governor, error.text);
    }
}

/* Returns -1 if a cap may still be in force. */
static int release_all(struct governor *governor, struct error *error)
{
    int result = 0;
    for (struct throttle *throttle = governor->throttles; throttle < end_of(governor); throttle++)
        if (throttle->leased &&
            keeper_release(governor->keeper, throttle->cap.device.package, error) < 0)
            result = -1;
    /* One that has died is replaced here, by one that restores from its journal. */
    dismiss_keeper(governor);
    return result;
}

void governor_stand_down(struct governor *governor, const char *cause)
{
    /* A keeper that has ended the session knows the cause best. */
    const char *farewell = governor->keeper ? keeper_farewell(governor->keeper) : nullptr;
    struct error reason, error;
    error_set(&reason, "%s", farewell ? farewell : cause);
    /* The caps first: a warning is a write, which can stall. */
    release_all(governor, &error);
    job_warn(governor->job, governor->policy ? "capping has stopped" : "measuring has stopped",
             reason.text);
    for (struct throttle *throttle = governor->throttles; throttle < end_of(governor); throttle++)
        throttle_stand_down(throttle, reason.text);
    stop_policy(governor);
    governor->policy = nullptr;
}

void governor_finish(struct governor *governor)
{
    struct error error;
    if (release_all(governor, &error) < 0)
        job_warn(governor->job, "a cap may need 'pcap-mpi restore'", error.text);
}
