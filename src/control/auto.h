/* The state of policy auto, shared by the code that decides and the code that reports. */
#pragma once

#include "control/lookout.h"
#include "control/phases.h"
#include "control/schedule.h"
#include "control/windows.h"

struct controller {
    struct lookout lookout;
    struct policy_setup setup;
    struct pace pace;
    struct phases phases;
    struct schedule schedule;
    struct appointment appointment; /* for the running interval, in a job of several nodes */
    double age;                     /* in intervals */
    double rest_w, rest_basis;      /* what the node draws besides its sockets */
    bool stalled;                   /* the lookout saw a silence, which has not ended */
    bool found_no_gain;
};

/* The account of all phases, allowing for what is known of how caps settle. */
struct account auto_account(const struct controller *controller);

struct outcome auto_outcome(const void *state);
void auto_list_findings(const void *state, finding_visitor *visit, void *context);
