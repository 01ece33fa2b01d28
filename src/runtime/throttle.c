#include "runtime/throttle.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A socket that keeps drawing all of its found cap, under one far lower, is not being capped. */
static constexpr double defiant_power_share = 0.97;
static constexpr double telling_cap_share = 0.85;
static constexpr double defiance_limit_s = 15;

static int read_cap(struct throttle *throttle, double *cap_w, struct error *error)
{
    struct cap_state state;
    if (cap_read(&throttle->cap, &state, error) < 0)
        return -1;
    *cap_w = cap_state_watts(&state);
    return 0;
}

int throttle_open(struct throttle *throttle, const struct job *job, int socket)
{
    throttle->job = job;
    throttle->found_w = NAN;
    throttle->readable = cap_find(&throttle->cap, job->settings.sysroot.text, &job->topology,
                                  job->topology.sockets[socket].package, &throttle->reason) == 0 &&
                         read_cap(throttle, &throttle->found_w, &throttle->reason) == 0;
    throttle->cap_w = throttle->found_w;
    return throttle->readable ? 0 : -1;
}

void throttle_close(struct throttle *throttle)
{
    free(throttle->timeline);
}

int throttle_lease(struct throttle *throttle, struct keeper *keeper)
{
    if (keeper_acquire(keeper, &throttle->cap, throttle->job->settings.floor_percent / 100,
                       &throttle->found_w, &throttle->reason) < 0)
        return -1;
    throttle->leased = true;
    throttle->asked_w = throttle->cap_w = throttle->found_w;
    return 0;
}

static void note_change(struct throttle *throttle, const char *reason)
{
    if (!throttle->timeline)
        throttle->timeline = calloc(1, sizeof *throttle->timeline);
    if (throttle->timeline)
        timeline_add(throttle->timeline,
                     (struct cap_change){job_elapsed(throttle->job), throttle->cap_w, reason});
}

int throttle_set(struct throttle *throttle, struct keeper *keeper, struct choice choice,
                 struct error *error)
{
    const bool moves = choice.cap_w != throttle->asked_w;
    if (moves &&
        keeper_set(keeper, throttle->cap.device.package, choice.cap_w, &throttle->cap_w, error) < 0)
        return -1;
    throttle->asked_w = choice.cap_w;
    throttle->ever_lowered |= throttle->cap_w < throttle->found_w;
    if (moves || strcmp(choice.reason, throttle->reason.text) != 0) {
        error_set(&throttle->reason, "%s", choice.reason);
        note_change(throttle, choice.reason);
    }
    return 0;
}

void throttle_stand_down(struct throttle *throttle, const char *reason)
{
    struct error ignored;
    if (!throttle->leased)
        return;
    throttle->leased = false;
    error_set(&throttle->reason, "%s", reason);
    if (read_cap(throttle, &throttle->cap_w, &ignored) < 0)
        throttle->cap_w = NAN;
    note_change(throttle, "stood down");
}

int throttle_verify(struct throttle *throttle, double power_w, double seconds, struct error *error)
{
    const int package = throttle->cap.device.package;
    const double expected_w = throttle->cap_w;
    if (throttle->readable && read_cap(throttle, &throttle->cap_w, error) < 0) {
        throttle->readable = device_failure_may_pass();
        return throttle->leased && !throttle->readable ? -1 : 0;
    }
    if (!throttle->leased)
        return 0;
    if (throttle->cap_w != expected_w)
        return error_set(error, "someone else set the cap of socket %d to %g W", package,
                         throttle->cap_w);

    bool defiant = throttle->cap_w <= telling_cap_share * throttle->found_w &&
                   power_w >= defiant_power_share * throttle->found_w;
    throttle->defied_s = defiant ? throttle->defied_s + seconds : 0;
    if (throttle->defied_s > defiance_limit_s)
        return error_set(error,
                         "socket %d draws %.0f W under a cap of %g W, so the cap has no effect",
                         package, power_w, throttle->cap_w);
    return 0;
}
