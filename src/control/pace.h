/*
 * Finds a signal of progress that spinning cannot fake, and cuts the job into spans over which it
 * gives a rate: one interval each, or more where an iteration lasts longer.
 */
#pragma once

#include "control/policy.h"
#include "control/settling.h"

/* From the most trusted down. */
enum signal { SIGNAL_MARKS, SIGNAL_CALLS, SIGNAL_INSTRUCTIONS, SIGNAL_NONE };

/* The caps that were in force over some time. */
struct exposure {
    double intervals;
    double capped;              /* the share of it with a cap on this node */
    double exposed;             /* the share of it with a cap, perhaps, on any node */
    double depths[MAX_SOCKETS]; /* means over the capped share */
};

struct span {
    enum signal signal;
    struct exposure caps;
    double rate;                /* of the mean socket; NaN if it was not measured */
    double rounding;            /* a variance of its logarithm on top of the noise */
    double iteration;           /* about how long one lasts, as a share of the span */
    double released;            /* 1 if caps were lifted as it began, and -1 if they were set */
    double jitter;              /* the deviation of the rate's logarithm, over the last spans */
    double rates[MAX_SOCKETS];  /* NaN where the job does not run */
    double busy[MAX_SOCKETS];   /* the share of time outside MPI, for the rank that waits least */
    double energy;              /* of all sockets, in watts times intervals */
    struct exposure power_caps; /* of the intervals in which power had settled */
    double powers_w[MAX_SOCKETS];
};

/* Whether it tells of the uncapped job, rather than of what caps cost. */
static inline bool span_is_reference(const struct span *span)
{
    return span->caps.exposed < 0.25;
}

struct beat {
    double quiet; /* intervals since the signal last moved */
    double gap;   /* how long it is known to keep quiet; 0 until it first moves */
};

/* Start one with pace_start. */
struct pace {
    struct beat beats[SIGNAL_NONE];
    struct span sums; /* of the open span, each weighted by time */
    double ages[MAX_SOCKETS];
    double open;    /* intervals since the last span ended */
    double silence; /* and since the signal last moved */
    struct settling settling;
    double last_rate, jitter;
    long rates_seen;
    struct exposure before; /* the last interval's */
};

void pace_start(struct pace *pace, double interval_s);

/*
 * Adds an interval; `reference` says that the other nodes were uncapped for a reference window.
 * Returns whether a span ended. All time ends up in some span, if only in one with no signal.
 */
bool pace_add(struct pace *pace, const struct policy_setup *setup,
              const struct observation *observation, const struct decision *chosen, bool reference,
              struct span *span);
