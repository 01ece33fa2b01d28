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
static const double growth_alone = 10, memory_alone = 15;

/* No wait is shown to be true by not using it, so the doubt must fade. */
static const double false_wait_fading = 0.001;

/* The evidence that the first guesses count for: (noise / their deviation) squared. */
static const double first_basis_alone = 0.002;

static const double no_depths[MAX_SOCKETS];

void slack_start(struct phase *phase)
{
    phase->needed_wait = 1;
    for (int s = 0; s < phase->setup->socket_count; s++)
        phase->needed_wait = fmin(phase->needed_wait, phase->sockets[s].wait);
    phase->wait_basis = first_basis_alone;
}

double slack_claim(const struct phase *phase)
{
    if (!phase->setup->alone)
        return 0.97;
    return full_claim * fmin((phase->ready_intervals + 1) / growth_alone, 1);
}

static double work_of(const struct phase *phase, int socket)
{
    return fmax(1 - (1 - phase->false_wait) * phase->sockets[socket].wait, 0.03);
}

static double spare_wait(const struct phase *phase, int socket)
{
    return phase->sockets[socket].wait - phase->sockets[socket].overrun;
}

static double slack_of(const struct phase *phase, int socket)
{
    double needed = phase->setup->alone ? INFINITY : phase->needed_wait;
    for (int s = 0; s < phase->setup->socket_count && phase->setup->alone; s++)
        needed = fmin(needed, spare_wait(phase, s));
    return (1 - phase->false_wait) * (spare_wait(phase, socket) - needed);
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
        if (may && !phase->setup->alone)
            depths[s] = fmin(
                depths[s], curve_safe_depth(&phase->sockets[s].speed, log(1 + stretch) + 0.03, 2));
    }
}

/* A step of least squares: `lever` is the slowdown that a unit of the unknown would cause. */
static double adjust(struct phase *phase, double unknown, double lever, double excess,
                     double intervals, double memory)
{
    if (phase->wait_basis < memory * lever * lever)
        phase->wait_basis += lever * lever * intervals;
    return fmax(0, fmin(unknown + lever * intervals * excess /
                                      (phase->wait_basis + 8 * phase->time.filter.noise),
                        1));
}

/*
 * Each socket's curve and reference have errors of their own, and the job waits for the worst.
 * Shares of time have hardly any, so they bring the sockets level.
 */
static void learn_overruns(struct phase *phase, const struct span *span, double slowdown)
{
    for (int s = 0; s < phase->setup->socket_count; s++) {
        struct response *socket = &phase->sockets[s];
        if (!(socket->paced && span->rates[s] > 0))
            continue;
        if (span->caps.capped == 0) {
            socket->overrun *= 0.9;
            continue;
        }
        double expected = (1 - socket->wait) *
                          (1 + span->caps.capped * stretch_of(phase, s, span->caps.depths[s]));
        socket->overrun_basis = fmin(socket->overrun_basis + 1, 12);
        socket->overrun += (span->busy[s] * (1 + slowdown) - expected - socket->overrun) /
                           (socket->overrun_basis + socket->speed.filter.noise / (0.012 * 0.012));
    }
}

void slack_learn(struct phase *phase, const struct span *span)
{
    const struct exposure *caps = &span->caps;
    if (caps->exposed < 0.75)
        return;
    double claim = slack_claim(phase);
    double slowdown = (ledger_uncapped(&phase->time) / span->rate - 1) / caps->exposed;
    learn_overruns(phase, span, slowdown * caps->exposed);
    if (phase->setup->alone) {
        double lever = at_stake(phase, caps->depths) / fmax(1 - phase->false_wait, 0.1);
        double excess = slowdown - slack_slowdown(phase, caps->depths, claim);
        phase->false_wait *= 1 - false_wait_fading;
        phase->false_wait = adjust(phase, phase->false_wait, fmax(lever, 0.02), excess,
                                   caps->intervals, memory_alone);
    } else if (caps->exposed > 0.95 && phase->probing) {
        /* A probe that meets the floor slows the job less than it was meant to. */
        double reached = fmin(slack_slowdown(phase, caps->depths, claim), slack_probe(phase));
        double excess = slowdown - fmax(reached, fmin(slowdown, slack_probe(phase)));
        phase->probed += caps->intervals;
        double gain = fmax(0.45 / (1 + phase->probed / 10), 0.15);
        phase->needed_wait = fmax(0, phase->needed_wait + gain * excess);
    }
}

double slack_probe(const struct phase *phase)
{
    return 0.6 * phase->needed_wait / (1 + phase->needed_wait / 0.25);
}
