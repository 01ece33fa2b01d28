/* A stretch of a job that behaves in one way: what caps do to it, and what they have cost it. */
#pragma once

#include "control/account.h"
#include "control/ledger.h"
#include "control/response.h"

enum { PHASE_OPTIONS = 11 };

/* One way to run a phase. Energy is the node's for the same work, and 1 when uncapped. */
struct option {
    double slowdown;
    double energy;
};

struct phase {
    const struct policy_setup *setup;
    enum signal signal;
    bool started; /* it has run uncapped, so its responses exist */
    double intervals, exposed_intervals, capped_intervals, reference_intervals, ready_intervals;
    double span_length; /* a recent mean */
    double last_seen;   /* the job's age then */
    double energy;      /* in watts times intervals */

    struct ledger time, power;
    bool metered;
    double depths[MAX_SOCKETS]; /* that the ledgers' losses belong to */
    double claim;               /* and the share of the sockets' slack that was claimed then */

    /* See slack.c. */
    double needed_wait, false_wait, wait_basis;

    double planned[MAX_SOCKETS]; /* the depths last chosen for it */
    double meant_slowdown;
    bool probing;
    double probed;
    double relief;
    double reference_due; /* intervals owed to reference windows */
    double options_age;
    struct option options[PHASE_OPTIONS];
    struct response sockets[];
};

/* A phase like `span`, which it has yet to learn. Its noise is taken from `sibling`, if any. */
struct phase *phase_create(const struct policy_setup *setup, const struct span *span,
                           const struct phase *sibling);

/* How unlike the phase a span is, in deviations. `age` is the job's. */
double phase_misfit(const struct phase *phase, const struct span *span, double age);

void phase_learn(struct phase *phase, const struct span *span, double age);

/* Takes a span that fits no phase as a sign that this one is noisier than it seemed. */
void phase_doubt(struct phase *phase, const struct span *span);

/* Whether it has had enough reference to be capped. */
bool phase_is_ready(const struct phase *phase);

/* Whether its caps have lately cost far less than expected. */
bool phase_is_relieved(const struct phase *phase);

struct account phase_account(const struct phase *phase);

double phase_power_w(const struct phase *phase, const double depths[]);

/* The shares of its speed and of its power that it should lose at these depths. */
double phase_expected_loss(const struct phase *phase, const double depths[]);
double phase_expected_cut(const struct phase *phase, const double depths[]);
