/* Runs the policy on the sockets that the job may cap, and stands down when anything is amiss. */
#pragma once

#include "model/advisor.h"
#include "runtime/tenancy.h"
#include "runtime/throttle.h"

struct governor {
    struct job *job;
    struct tenancy tenancy;
    struct throttle throttles[MAX_SOCKETS];
    struct keeper *keeper;
    struct cap_model *model;

    const struct policy_ops *policy; /* null while only monitoring */
    void *state;
    struct decision decision;
    struct outcome outcome; /* of a policy that has stopped */
};

/* `governor` must be zeroed. With an `objection`, it only monitors, and gives that as the reason.
 */
void governor_open(struct governor *governor, struct job *job, const char *objection);
void governor_close(struct governor *governor);

/* Makes sure that the job holds a socket, if need be on a lease that allows no cap. */
int governor_hold_socket(struct governor *governor, int socket);

/* Leases the sockets that the job has spread to, and starts the policy afresh. */
void governor_take_sockets(struct governor *governor);

/* Shows the policy a part of an interval. Returns whether it wants to decide at once. */
bool governor_glance(struct governor *governor, const struct glance *glance);

/* Lets the policy decide on an interval; governor_enforce must follow. */
void governor_decide(struct governor *governor, const struct observation *observation);

/*
 * Puts the decision in force, except during a pause or while other users are at work. It also
 * renews the leases, so it must be called at least once a second.
 */
void governor_enforce(struct governor *governor, bool paused);

/* Checks that the caps are still ours and have their effect. */
void governor_verify(struct governor *governor, const struct observation *observation);

/* What the policy has achieved so far, by its own measurements. */
struct outcome governor_outcome(const struct governor *governor);

/* Restores all caps, warns, and only monitors from now on. */
void governor_stand_down(struct governor *governor, const char *cause);

/* Restores all caps at the job's end. */
void governor_finish(struct governor *governor);
