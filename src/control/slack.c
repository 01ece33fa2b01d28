/*
 * A socket may be delayed for free by the time that it waits beyond the socket that waits least.
 * Two unknowns can spoil that, and any slowdown beyond the expected teaches us about them:
 *
 * - false_wait, on a node that is alone: the share of the time in MPI that is work after all, as
 *   when other threads compute meanwhile, or MPI itself copies data;
 * - needed_wait, in a job of several nodes: the least wait, which may be on another node. See
 * convoy.h.
 */
#include "control/slack.h"

#include <math.h>

/* Some slack is left, since iterations vary. Alone, the claim grows for so many intervals. */
static constexpr double full_claim = 0.96;
static constexpr double claim_growth = 10;

/* False wait has this deviation at first, and is judged by so many intervals. */
static constexpr double false_wait_deviation = 0.4;
static constexpr double false_wait_memory = 15;
static constexpr double first_false_wait_basis = 0.002;

/* No wait is shown to be true by not using it, so the doubt must fade. */
static constexpr double false_wait_fading = 0.001;

/* Overruns have about this deviation, and are judged by so many intervals. */
static constexpr double overrun_deviation = 0.012;
static constexpr double overrun_memory = 12;

/* Among many nodes some try a new depth at any time, so each may overstep by only so much. */
static constexpr double overstep = 0.045;
static constexpr double overstep_deviations = 2;

static const double no_depths[MAX_SOCKETS];

void slack_start(struct phase *phase)
{
    double least_wait = 1;
    for (int s = 0; s < phase->setup->socket_count; s++)
        least_wait = fmin(least_wait, phase->sockets[s].wait);
    convoy_start(&phase->convoy, least_wait);
    phase->false_wait_basis = first_false_wait_basis;
}

double slack_claim(const struct phase *phase)
{
    if (!phase->setup->alone)
        return full_claim;
    return full_claim * fmin((phase->ready_intervals + 1) / claim_growth, 1);
}

/* The share of an uncapped iteration that a cap stretches. */
static double work_of(const struct phase *phase, int socket)
{
    return response_work(&phase->sockets[socket], phase->sockets[socket].wait);
}

static double spare_wait(const struct phase *phase, int socket)
{
    return phase->sockets[socket].wait - phase->sockets[socket].overrun;
}

static double slack_of(const struct phase *phase, int socket)
{
    double needed = phase->setup->alone ? INFINITY : phase->convoy.needed_wait;
    for (int s = 0; s < phase->setup->socket_count && phase->setup->alone; s++)
        needed = fmin(needed, spare_wait(phase, s));
    return (1 - phase->false_wait) * (spare_wait(phase, socket) - needed);
}

static double stretch_of(const struct phase *phase, int socket, double depth)
{
    return exp(curve_fall(&phase->sockets[socket].speed, depth)) - 1;
}

/* What the socket alone would add to an iteration; less than nothing while it has slack left. */
static double delay_by(const struct phase *phase, int socket, double depth, double claim)
{
    return work_of(phase, socket) * stretch_of(phase, socket, depth) -
           claim * slack_of(phase, socket);
}

double slack_slowdown(const struct phase *phase, const double depths[], double claim)
{
    double slowdown = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        if (depths[s] > 0 && phase->sockets[s].can_cap)
            slowdown = fmax(slowdown, delay_by(phase, s, depths[s], claim));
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
        if (depths[s] > 0 && phase->sockets[s].can_cap)
            stretch = fmax(stretch, stretch_of(phase, s, depths[s]));
    return fmax(0, stretch - slack_slowdown(phase, depths, slack_claim(phase)));
}

double slack_claim_variance(const struct phase *phase, const double from[], const double to[])
{
    double doubt =
        false_wait_deviation * (at_stake(phase, to) - (from ? at_stake(phase, from) : 0));
    return doubt * doubt * first_false_wait_basis / phase->false_wait_basis;
}

/* Where waiting is false, a socket cannot tell its own cost from the others', so they go alike. */
static void even_out(const struct phase *phase, double depths[])
{
    double sum = 0, count = 0, pull = phase->false_wait * phase->false_wait;
    for (int s = 0; s < phase->setup->socket_count; s++) {
        sum += phase->sockets[s].can_cap ? depths[s] : 0;
        count += phase->sockets[s].can_cap;
    }
    for (int s = 0; s < phase->setup->socket_count; s++)
        if (phase->sockets[s].can_cap)
            depths[s] += pull * (sum / count - depths[s]);
}

void slack_depths_for(const struct phase *phase, double slowdown, double depths[])
{
    double claim = slack_claim(phase);
    for (int s = 0; s < phase->setup->socket_count; s++) {
        const struct curve *speed = &phase->sockets[s].speed;
        double stretch = (slowdown + claim * slack_of(phase, s)) / work_of(phase, s);
        depths[s] = 0;
        if (!(phase->sockets[s].can_cap && stretch > 0))
            continue;
        double fall = log(1 + stretch);
        depths[s] = curve_depth_for(speed, fall);
        if (!phase->setup->alone)
            depths[s] =
                fmin(depths[s], curve_safe_depth(speed, fall + overstep, overstep_deviations));
    }
    even_out(phase, depths);
}

/*
 * Each socket's curve and reference have errors of their own, and the job waits for the worst.
 * Shares of time have hardly any, so they bring the sockets level.
 */
static void learn_overruns(struct phase *phase, const struct span *span, double slowdown)
{
    for (int s = 0; s < phase->setup->socket_count; s++) {
        struct response *socket = &phase->sockets[s];
        if (!(socket->paced && span->rates[s] > 0 && span->caps.capped > 0)) {
            socket->overrun *= 0.9;
            continue;
        }
        double stretch = socket->can_cap ? stretch_of(phase, s, span->caps.depths[s]) : 0;
        double expected = response_work(socket, socket->wait) * (1 + span->caps.capped * stretch);
        double doubt = socket->speed.filter.noise / (overrun_deviation * overrun_deviation);
        socket->overrun_basis = fmin(socket->overrun_basis + 1, overrun_memory);
        socket->overrun += (response_work(socket, 1 - span->busy[s]) * (1 + slowdown) - expected -
                            socket->overrun) /
                           (socket->overrun_basis + doubt);
    }
}

/* A step of least squares, whose lever is the slowdown that all waiting would add if false. */
static void learn_false_wait(struct phase *phase, const struct exposure *caps, double excess)
{
    double lever = fmax(at_stake(phase, caps->depths) / fmax(1 - phase->false_wait, 0.1), 0.02);
    if (phase->false_wait_basis < false_wait_memory * lever * lever)
        phase->false_wait_basis += lever * lever * caps->intervals;
    double doubt = phase->time.filter.noise / (false_wait_deviation * false_wait_deviation);
    double step = lever * caps->intervals * excess / (phase->false_wait_basis + doubt);
    phase->false_wait = fmax(0, fmin(phase->false_wait * (1 - false_wait_fading) + step, 1));
    for (int s = 0; s < phase->setup->socket_count; s++)
        phase->sockets[s].false_wait = phase->false_wait;
}

/* Uncapped sockets count too: one whose work exceeds the aim has reached it. */
static double aim_reached(const struct phase *phase, const double depths[])
{
    double reached = -1;
    for (int s = 0; s < phase->setup->socket_count; s++)
        if (phase->sockets[s].can_cap)
            reached = fmax(reached, delay_by(phase, s, depths[s], slack_claim(phase)));
    return reached;
}

void slack_learn(struct phase *phase, const struct span *span)
{
    const struct exposure *caps = &span->caps;
    if (caps->exposed < 0.6)
        return;
    double slowdown = ledger_uncapped(&phase->time) / span->rate - 1;
    learn_overruns(phase, span, slowdown);
    if (phase->setup->alone)
        learn_false_wait(phase, caps,
                         slowdown / caps->exposed -
                             slack_slowdown(phase, caps->depths, slack_claim(phase)));
    else
        convoy_learn(&phase->convoy, slowdown / caps->exposed, aim_reached(phase, caps->depths),
                     caps->intervals);
}
