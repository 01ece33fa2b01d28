#include "control/convoy.h"

#include <math.h>

/* A figure that starts high, and covers half the way to its last value in `halving` intervals. */
struct fading {
    double first, last;
};
static constexpr double halving = 15;

/* The shares of the intervals that go to each errand, and how much of a surprise is believed. */
static const struct fading probe_share = {0.42, 0.1}, vote_share = {0.5, 0.04};
static const struct fading probe_gain = {0.5, 0.2}, vote_gain = {0.8, 0.3};

/* A phase opens with so many probes, as soon as it has this many intervals of credit. */
static constexpr double opening_probes = 10;
static constexpr double opening_credit = 0.14;

/* Their gain rises by a step each, as the curves that they rely on get known. */
static constexpr double opening_gain = 0.6;
static constexpr double opening_gain_step = 0.3;

/* A probe aims for a share of the needed wait; beyond so many budgets, for less of the rest. */
static constexpr double probed_share = 0.24;
static constexpr double probed_budgets = 2.2;
static constexpr double far_share = 0.06;

/* It adds a share of the budget, up to a limit, to rise above the noise where nothing waits. */
static constexpr double probe_base = 0.45;
static constexpr double most_base = 0.03;

/* A vote strays from the agreed slowdown by at most this, plus a share of the budget. */
static constexpr double least_lead = 0.01;
static constexpr double lead_share = 0.25;

static constexpr double first_wanted = 0.03;

/* Where less than that is wanted, probes are a waste, and thin out to this share of themselves. */
static constexpr double idle_probing = 0.25;

/* An interval that is slower than its aim by more than this was disturbed. */
static constexpr double most_excess = 0.04;

/* Caps come in whole watts, so they miss their aim by this much even within their range. */
static constexpr double rounding = 0.005;

void convoy_start(struct convoy *convoy, double least_wait)
{
    *convoy = (struct convoy){.needed_wait = least_wait, .wanted = first_wanted};
}

static bool is_opening(const struct convoy *convoy)
{
    return convoy->probed < opening_probes;
}

static double by_now(const struct convoy *convoy, struct fading figure)
{
    return figure.last + (figure.first - figure.last) / (1 + convoy->age / halving);
}

static double probing(const struct convoy *convoy)
{
    return by_now(convoy, probe_share) * fmax(idle_probing, fmin(convoy->wanted / first_wanted, 1));
}

static enum errand choose_errand(const struct convoy *convoy, const struct orders *orders)
{
    if (is_opening(convoy))
        return orders->credit > opening_credit ? ERRAND_PROBE : ERRAND_CRUISE;
    if (orders->draw < probing(convoy))
        return ERRAND_PROBE;
    return 1 - orders->draw < by_now(convoy, vote_share) ? ERRAND_VOTE : ERRAND_CRUISE;
}

/*
 * A node whose idea of the needed wait is too long aims higher, but sees the same slowdown as the
 * others, so their ideas draw together. A common aim would leave any difference as it is.
 */
static double probe_aim(const struct convoy *convoy, double budget)
{
    double wait = convoy->needed_wait;
    double most = is_opening(convoy) ? INFINITY : probed_budgets * budget + far_share * wait;
    return fmin(probe_base * budget, most_base) + fmin(probed_share * wait, most);
}

void convoy_steer(struct convoy *convoy, const struct orders *orders)
{
    double probe = probe_aim(convoy, orders->budget), ceiling = orders->ceiling;
    if (!is_opening(convoy))
        ceiling -= probing(convoy) * (probe - ceiling);
    double agreed = fmin(fmax(convoy->wanted, 0), ceiling);
    double lead = least_lead + lead_share * orders->budget;

    convoy->errand = choose_errand(convoy, orders);
    convoy->most = fmax(convoy->errand == ERRAND_PROBE ? probe : agreed + lead, 0) + most_excess;
    if (convoy->errand == ERRAND_PROBE)
        convoy->aim = probe;
    else if (convoy->errand == ERRAND_VOTE)
        convoy->aim = fmax(agreed - lead, fmin(orders->wish, agreed + lead));
    else
        convoy->aim = agreed;
}

void convoy_call_off(struct convoy *convoy)
{
    convoy->errand = ERRAND_CRUISE;
}

/* A probe that meets the floor reaches less than it was meant to, which is no surprise. */
static void learn_needed_wait(struct convoy *convoy, double slowdown, double reached)
{
    double expected = fmin(fmax(reached + rounding, slowdown), convoy->aim);
    double gain = is_opening(convoy) ? fmin(opening_gain_step * (1 + convoy->probed), opening_gain)
                                     : by_now(convoy, probe_gain);
    convoy->needed_wait = fmax(0, fmin(convoy->needed_wait + gain * (slowdown - expected), 1));
}

void convoy_learn(struct convoy *convoy, double slowdown, double reached, double intervals)
{
    slowdown = fmin(slowdown, convoy->most);
    if (convoy->errand == ERRAND_VOTE)
        convoy->wanted += by_now(convoy, vote_gain) * (slowdown - convoy->wanted);
    if (convoy->errand == ERRAND_PROBE)
        learn_needed_wait(convoy, slowdown, reached);
    convoy->age += is_opening(convoy) ? 0 : intervals;
    convoy->probed += convoy->errand == ERRAND_PROBE ? intervals : 0;
}
