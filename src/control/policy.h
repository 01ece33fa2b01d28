/*
 * A policy chooses the caps of one node. It is pure: observations in, caps out; no clock, no I/O.
 * So a live job and a test in virtual time run the same code.
 */
#pragma once

#include "base/common.h"
#include "base/error.h"
#include "base/settings.h"
#include "control/outcome.h"
#include "model/sample.h"

/* Proposes a cap for a socket that behaved like `sample`; NaN and a reason if it cannot. */
struct advisor {
    double (*propose)(const void *context, const struct sample *sample, struct error *why_not);
    const void *context;
};

struct cap_range {
    double floor_w;
    double found_w; /* the ceiling, and what "uncapped" means; NaN if the socket has no cap */
};

/* `settings` and the advisor's context must outlive the policy. */
struct policy_setup {
    const struct settings *settings;
    struct advisor advisor; /* `propose` is null without a model */
    int socket_count;
    struct cap_range ranges[MAX_SOCKETS];
    bool alone; /* the whole job runs on this node, so no caps but ours can slow it */
};

/* One interval. Intervals end on multiples of settings->interval_s on the wall clock. */
struct observation {
    double wall_s; /* when it ended */
    double duration_s;
    bool cut_short; /* at a glance; the next interval is what remains of this one */
    /* The cap in a sample is the one that was really in force, which need not be the one chosen. */
    struct sample sockets[MAX_SOCKETS];
    double node_power_w; /* sockets included; NaN without a node meter */

    /*
     * How long before the interval's end the mean rank of each socket last left a blocking or
     * posting call, and last made a mark; 0 if not known. A call that is still under way must not
     * be in calls_per_s yet, or the rate is off by a whole iteration. These turn counts into exact
     * rates. Without them a job needs tens of iterations an interval to show a slowdown of a few
     * percent.
     */
    double call_age_s[MAX_SOCKETS];
    double mark_age_s[MAX_SOCKETS];
};

enum { GLANCES_IN_INTERVAL = 4 };

/* The mean socket's counts since the last glance, or since the interval began. */
struct glance {
    double duration_s;
    double calls, marks;
    double call_age_s, mark_age_s;
};

struct choice {
    double cap_w;       /* within the socket's range */
    const char *reason; /* a few words for the report, in static storage */
};

struct decision {
    struct choice sockets[MAX_SOCKETS];
    int phase; /* of the job, from 1, for the report; 0 if not known */
};

/* What one cap did to one socket in one phase of the job: a row of training data. */
struct finding {
    int phase, socket;
    struct sample uncapped; /* the mean over the phase's uncapped intervals */
    double cap_w;
    double seconds;        /* spent at about this cap */
    double relative_time;  /* of the socket's own work, against uncapped */
    double relative_power; /* of the socket, against uncapped */
};

typedef void finding_visitor(const struct finding *finding, void *context);

struct policy_ops {
    /* Returns the policy's state, to be freed with `destroy`; null without memory. */
    void *(*create)(const struct policy_setup *setup);
    void (*destroy)(void *state);

    /*
     * Updates `decision`, which starts with the found caps and is kept between calls. The first
     * call comes as the job starts, with no observation. Returns -1 to give up for good.
     */
    int (*decide)(void *state, const struct observation *observation, struct decision *decision,
                  struct error *error);

    /* These two may be null, and may be called between any two decisions. */
    struct outcome (*outcome)(const void *state);
    void (*list_findings)(const void *state, finding_visitor *visit, void *context);

    /* May be null. Sees each part of an interval but the last; returns whether to cut it short. */
    bool (*glance)(void *state, const struct glance *glance);
};

/* null for the policies that set no caps. */
const struct policy_ops *policy_find(enum policy_kind kind);

/* The decision that changes nothing. */
struct decision policy_uncapped(const struct policy_setup *setup);

extern const struct policy_ops fixed_policy, predict_policy, auto_policy;
