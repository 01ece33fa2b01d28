/* One socket's cap over the life of a job: what is in force, on whose authority, and why. */
#pragma once

#include "control/policy.h"
#include "keeper/client.h"
#include "report/timeline.h"
#include "runtime/job.h"

struct throttle {
    const struct job *job;
    struct cap cap;
    bool readable;
    bool leased;
    bool ever_lowered;
    double found_w, cap_w; /* NaN if unknown */
    double asked_w;
    double defied_s;           /* for how long the power has ignored the cap */
    struct error reason;       /* for the cap in force, or for leaving it alone */
    struct timeline *timeline; /* null until the first change */
};

/* Finds the socket's cap and reads it. On failure, `reason` says why. */
int throttle_open(struct throttle *throttle, const struct job *job, int socket);
void throttle_close(struct throttle *throttle);

/* Likewise. */
int throttle_lease(struct throttle *throttle, struct keeper *keeper);

int throttle_set(struct throttle *throttle, struct keeper *keeper, struct choice choice,
                 struct error *error);

/* Notes that the lease has ended early. */
void throttle_stand_down(struct throttle *throttle, const char *reason);

/* Reads the cap again. Fails if it is leased but someone else has set it, or it has no effect. */
int throttle_verify(struct throttle *throttle, double power_w, double seconds, struct error *error);
