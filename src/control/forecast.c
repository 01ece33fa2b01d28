#include "control/forecast.h"

#include "control/slack.h"

#include <math.h>

/* The share of its speed that the most sensitive code loses, for each share of the cap. */
static constexpr double steepest = 1.5;
static constexpr double most_loss = 0.9;

/* Changes smaller than about these are drift, however quiet the job is. */
static constexpr double rate_tolerance = 0.015;
static constexpr double power_tolerance = 0.025;
static constexpr double most_unseen_drift = 0.03;

/* Each socket gives two more chances of a false alarm, so its misfits count for less. */
static constexpr double socket_weight = 0.7;

/* A forecast of a socket's fall in speed is sharp if its deviation is within this, plus a share. */
static constexpr double sharp_doubt = 0.04;
static constexpr double sharp_share = 0.15;

/* How much other nodes may change the loss in an interval: at first, later, and at a stroke. */
static constexpr double early_unrest = 0.05;
static constexpr double lasting_unrest = 0.011;
static constexpr double sudden_unrest = 0.2;

double forecast_worst_loss(const double depths[MAX_SOCKETS])
{
    double deepest = 0;
    for (int s = 0; s < MAX_SOCKETS; s++)
        deepest = fmax(deepest, depths[s]);
    return fmin(steepest * deepest, most_loss);
}

double forecast_power_w(const struct phase *phase, const double depths[])
{
    double power_w = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        power_w += response_power_w(&phase->sockets[s], depths ? depths[s] : 0);
    return power_w;
}

static double loss_with_claim(const struct phase *phase, const double depths[], double claim)
{
    if (!phase->started)
        return forecast_worst_loss(depths) / 3;
    double slowdown = slack_slowdown(phase, depths, claim);
    return fmin(slowdown / (1 + slowdown), most_loss);
}

double forecast_loss(const struct phase *phase, const double depths[])
{
    return loss_with_claim(phase, depths, slack_claim(phase));
}

double forecast_cut(const struct phase *phase, const double depths[])
{
    if (!phase->started)
        return forecast_worst_loss(depths) / 2;
    double uncapped_w = forecast_power_w(phase, nullptr);
    return uncapped_w > 0 ? fmin(1 - forecast_power_w(phase, depths) / uncapped_w, most_loss) : 0;
}

struct move forecast_move(const struct phase *phase, const struct span *span)
{
    if (span_is_reference(span))
        return (struct move){};
    /* Nodes stay in step only if their accounts do, so these take no hint from their own caps. */
    if (!phase->setup->alone) {
        double unrest = lasting_unrest + early_unrest / (1 + phase->ready_intervals / 10);
        return (struct move){.variance = unrest * unrest * span->caps.intervals};
    }
    const double *depths = span->caps.depths;
    struct move move = {loss_with_claim(phase, phase->depths, phase->claim),
                        forecast_loss(phase, depths), 0};
    move.variance = (move.to_loss - move.from_loss) * (move.to_loss - move.from_loss);
    if (phase->started)
        move.variance = move.variance / 2 + slack_variance(phase, phase->depths, depths) +
                        slack_claim_variance(phase, phase->depths, depths);
    return move;
}

struct reading forecast_read_rate(const struct phase *phase, const struct span *span)
{
    struct entry entry = {span->rate, span->caps.exposed, span->caps.intervals, span->rounding};
    return ledger_reading(&phase->time, &entry);
}

/* `unseen` is the time for which the filter's level has wandered unread. */
static double surprise(const struct filter *filter, const struct reading *reading, double unseen,
                       double variance)
{
    variance +=
        fmin(filter->wander * filter->noise * unseen, most_unseen_drift * most_unseen_drift);
    return reading->error / sqrt(filter_spread(filter, reading) + variance);
}

static double rate_misfit(const struct phase *phase, const struct span *span, double unseen,
                          double tolerance)
{
    struct move move = forecast_move(phase, span);
    struct reading reading = forecast_read_rate(phase, span);
    reading.error +=
        log((1 - span->caps.exposed * move.from_loss) / (1 - span->caps.exposed * move.to_loss));
    /* Other nodes may change the rate at will, but not the speed of this node's own work. */
    if (!phase->setup->alone && !span_is_reference(span) && phase->started)
        move.variance += sudden_unrest * sudden_unrest;
    /* An untried cap may cost far more than expected, and must not pass for another phase. */
    double variance = tolerance + (reading.error < 0 ? 3 : 1) * move.variance;
    double misfit = fabs(surprise(&phase->time.filter, &reading, unseen, variance));

    /* However little we know of a cap, it does not make a phase faster. */
    struct entry uncapped = {span->rate, 0, span->caps.intervals, span->rounding};
    reading = ledger_reading(&phase->time, &uncapped);
    return fmax(misfit, surprise(&phase->time.filter, &reading, unseen, tolerance));
}

static bool knows(const struct response *socket, double depth, double capped)
{
    double doubt = sharp_doubt + sharp_share * fabs(curve_fall(&socket->speed, depth));
    return capped * capped * curve_variance(&socket->speed, 0, depth) < doubt * doubt;
}

struct fit forecast_fit(const struct phase *phase, const struct span *span, double age)
{
    if (span->signal != phase->signal)
        return (struct fit){INFINITY, -INFINITY, true};
    if (isnan(span->rate))
        return (struct fit){};
    /* Without the jitter, an erratic job would be cut into phases that each look steady. */
    double tolerance = rate_tolerance * rate_tolerance +
                       fmax(0, span->jitter * span->jitter - phase->time.filter.noise);
    double unseen = age - phase->last_seen, misfit = 0;
    double spread = phase->time.filter.noise / span->caps.intervals;
    bool sharp = true;
    for (int s = 0; s < phase->setup->socket_count && phase->started; s++) {
        const struct response *socket = &phase->sockets[s];
        struct reading reading;
        if (response_read_speed(socket, s, span, &reading)) {
            misfit =
                fmax(misfit, fabs(surprise(&socket->speed.filter, &reading, unseen, tolerance)));
            spread = fmax(spread, filter_spread(&socket->speed.filter, &reading));
            sharp &= knows(socket, span->caps.depths[s], span->caps.capped);
        }
        if (socket->metered && response_read_power(socket, s, span, &reading))
            misfit = fmax(misfit, fabs(surprise(&socket->power.filter, &reading, unseen,
                                                power_tolerance * power_tolerance)));
    }
    misfit = fmax(socket_weight * misfit, rate_misfit(phase, span, unseen, tolerance));
    return (struct fit){misfit, -(misfit * misfit + log(spread + tolerance)) / 2, sharp};
}

void forecast_doubt(struct phase *phase, const struct span *span)
{
    if (span->signal != phase->signal)
        return;
    struct reading reading = forecast_read_rate(phase, span);
    filter_doubt(&phase->time.filter, &reading);
    for (int s = 0; s < phase->setup->socket_count && phase->started; s++) {
        struct response *socket = &phase->sockets[s];
        if (response_read_speed(socket, s, span, &reading))
            filter_doubt(&socket->speed.filter, &reading);
        if (response_read_power(socket, s, span, &reading))
            filter_doubt(&socket->power.filter, &reading);
    }
}
