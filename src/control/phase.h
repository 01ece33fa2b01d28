/* A stretch of a job that behaves in one way: what caps do to it, and what they have cost it. */
#pragma once

#include "control/account.h"
#include "control/convoy.h"
#include "control/ledger.h"
#include "control/response.h"

enum { PHASE_OPTIONS = 11 };

/* One way to run a phase. Energy is the node's for the same work, and 1 when uncapped. */
struct option {
    double slowdown;
    double energy;
};

/* Times are in intervals. */
struct phase {
    const struct policy_setup *setup;
    enum signal signal;
    bool started; /* it has run uncapped, so its responses exist */
    double intervals, capped_intervals, reference_intervals, ready_intervals;
    double span_length;    /* a recent mean */
    double reference_rate; /* likewise */
    double iteration;      /* about how long the last ones lasted */
    double last_seen;      /* the job's age then */
    double energy;         /* in watts times intervals */

    struct ledger time, power;
    bool metered;               /* the second ledger has started */
    double depths[MAX_SOCKETS]; /* that the ledgers' losses belong to */
    double claim;               /* the share of the sockets' slack that was claimed then */

    double masked_loss; /* kept by disguise.c: the most that another phase has hidden behind it */
    double odds; /* kept by recognise.c: that the job is in this phase and not the current one */

    /* Kept by slack.c. */
    double false_wait, false_wait_basis;

    struct convoy convoy; /* in a job of several nodes */

    /* Kept by options.c and plan.c. */
    struct option options[PHASE_OPTIONS];
    double options_age;
    double planned_depths[MAX_SOCKETS], planned_slowdown;

    /* Kept by lookout.c. */
    double unevenness, glances; /* the variance of the rate from glance to glance */
    double longest_silence;

    double reference_due, reference_counted; /* kept by schedule.c */
    struct response sockets[];
};

/* A phase like `span`, which it has yet to learn. Its noise is taken from `sibling`, if any. */
struct phase *phase_create(const struct policy_setup *setup, const struct span *span,
                           const struct phase *sibling);

/* `age` is the job's. */
void phase_learn(struct phase *phase, const struct span *span, double age);

/* Whether it has had enough reference to be capped. */
bool phase_is_ready(const struct phase *phase);

struct account phase_account(const struct phase *phase);
