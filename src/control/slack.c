/*
 * How the delays of sockets add up to the job's slowdown. A socket may be delayed for free by the
 * time that it waits beyond the socket that waits least. Two things can spoil that, so a socket
 * claims a growing share of its slack, and any slowdown beyond the expected teaches us:
 *
 * - needed_wait: in a job of several nodes, the least wait, which may be on another node;
 * - false_wait: on a node that is alone, the share of the time in MPI that is work after all, as
 *   when other threads compute meanwhile, or MPI itself copies data.
 */
#include "control/slack.h"

#include <math.h>

/* Some slack is left, since iterations vary. */
static const double full_claim = 0.95;

/* In intervals: how long the claim grows, and how long a lesson is kept. */
static const double growth_alone = 10, growth_shared = 40, memory_alone = 15, memory_shared = 40;

/* No wait is shown to be true by not using it, so the doubt must fade. */
static const double false_wait_fading = 0.005;

/* The evidence that the first guesses count for: (noise / their deviation) squared. */
static const double first_basis_alone = 0.002, first_basis_shared = 0.02;

static const double usual_needed_wait = 0.1, least_wait_rise = 0.0002;

static const double no_depths[MAX_SOCKETS];

void slack_start(struct phase *phase)
{
    phase->needed_wait = usual_needed_wait;
    phase->wait_basis = phase->setup->alone ? first_basis_alone : first_basis_shared;
}

double slack_claim(const struct phase *phase)
{
    double growth = phase->setup->alone ? growth_alone : growth_shared;
    return full_claim * fmin((phase->ready_intervals + 1) / growth, 1);
}

static double work_of(const struct phase *phase, int socket)
{
    return fmax(1 - (1 - phase->false_wait) * phase->sockets[socket].wait, 0.03);
}

/* Negative if other sockets wait longer than this one has to. */
static double slack_of(const struct phase *phase, int socket)
{
    double needed = phase->setup->alone ? INFINITY : phase->needed_wait;
    for (int s = 0; s < phase->setup->socket_count && phase->setup->alone; s++)
        needed = fmin(needed, phase->sockets[s].wait);
    return (1 - phase->false_wait) * (phase->sockets[socket].wait - needed);
}

static double stretch_of(const struct phase *phase, int socket, double depth)
{
    return exp(curve_fall(&phase->sockets[socket].speed, depth)) - 1;
}

double slack_slowdown(const struct phase *phase, const double depths[], double claim)
{
    double slowdown = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        if (depths[s] > 0)
            slowdown = fmax(slowdown, work_of(phase, s) * stretch_of(phase, s, depths[s]) -
                                          claim * slack_of(phase, s));
    return slowdown;
}

double slack_variance(const struct phase *phase, const double from[], const double to[])
{
    double variance = 0;
    from = from ? from : no_depths;
    for (int s = 0; s < phase->setup->socket_count; s++) {
        if (!phase->sockets[s].can_cap || from[s] == to[s])
            continue;
        double work = work_of(phase, s);
        variance =
            fmax(variance, work * work * curve_variance(&phase->sockets[s].speed, from[s], to[s]));
    }
    return variance;
}

/* How much more the slowdown would be if all waiting were false. */
static double at_stake(const struct phase *phase, const double depths[])
{
    double stretch = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        if (depths[s] > 0)
            stretch = fmax(stretch, stretch_of(phase, s, depths[s]));
    return fmax(0, stretch - slack_slowdown(phase, depths, slack_claim(phase)));
}

double slack_claim_variance(const struct phase *phase, const double from[], const double to[])
{
    if (!phase->setup->alone)
        return 0;
    double stake = at_stake(phase, to) - (from ? at_stake(phase, from) : 0);
    return stake * stake * 0.25 * first_basis_alone / phase->wait_basis;
}

void slack_depths_for(const struct phase *phase, double slowdown, double depths[])
{
    double claim = slack_claim(phase);
    for (int s = 0; s < phase->setup->socket_count; s++) {
        double stretch = (slowdown + claim * slack_of(phase, s)) / work_of(phase, s);
        bool may = phase->sockets[s].can_cap && stretch > 0;
        depths[s] = may ? curve_depth_for(&phase->sockets[s].speed, log(1 + stretch)) : 0;
    }
}

/* A step of least squares: `lever` is the slowdown that a unit of the unknown would cause. */
static double adjust(struct phase *phase, double unknown, double lever, double excess,
                     double intervals, double memory)
{
    if (phase->wait_basis < memory * lever * lever)
        phase->wait_basis += lever * lever * intervals;
    return fmax(0, fmin(unknown + lever * intervals * excess / phase->wait_basis, 1));
}

/* No socket can wait less than is needed, so a node that did knows that others cause the excess. */
static double least_wait_seen(struct phase *phase, const struct span *span, double slowdown)
{
    double least = INFINITY;
    for (int s = 0; s < phase->setup->socket_count; s++) {
        struct response *socket = &phase->sockets[s];
        if (isnan(span->busy[s]))
            continue;
        socket->recent_wait += 0.25 * ((1 - span->busy[s]) * (1 + slowdown) - socket->recent_wait);
        socket->least_wait = fmin(socket->least_wait + least_wait_rise, socket->recent_wait);
        least = fmin(least, socket->least_wait);
    }
    return least;
}

void slack_learn(struct phase *phase, const struct span *span)
{
    const struct exposure *caps = &span->caps;
    if (caps->exposed < 0.75)
        return;
    double claim = slack_claim(phase);
    double slowdown = (ledger_uncapped(&phase->time) / span->rate - 1) / caps->exposed;
    if (phase->setup->alone) {
        double lever = at_stake(phase, caps->depths) / fmax(1 - phase->false_wait, 0.1);
        double excess = slowdown - slack_slowdown(phase, caps->depths, claim);
        phase->false_wait *= 1 - false_wait_fading;
        phase->false_wait = adjust(phase, phase->false_wait, fmax(lever, 0.02), excess,
                                   caps->intervals, memory_alone);
    } else {
        double needed =
            adjust(phase, phase->needed_wait, claim, slowdown - fmax(phase->meant_slowdown, 0),
                   caps->intervals, memory_shared);
        phase->needed_wait = fmin(needed, least_wait_seen(phase, span, slowdown));
    }
}
