#include "control/phase.h"

#include "control/slack.h"
#include "control/stray.h"

#include <math.h>
#include <stdlib.h>

/* Changes smaller than about this are drift, however quiet the job is. */
static const double rate_tolerance = 0.015, power_tolerance = 0.025;

/* How much the other nodes' caps may change the loss in an interval: at first, and later. */
static const double early_unrest = 0.04, lasting_unrest = 0.008;

static const double no_depths[MAX_SOCKETS];

double phase_power_w(const struct phase *phase, const double depths[])
{
    double power_w = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        power_w += response_power_w(&phase->sockets[s], depths ? depths[s] : 0);
    return power_w;
}

bool phase_is_ready(const struct phase *phase)
{
    return phase->started && phase->reference_intervals > 1.4 * fmin(phase->span_length, 1) &&
           phase->intervals > 1.5 * phase->span_length;
}

static double expected_loss(const struct phase *phase, const double depths[], double claim)
{
    if (!phase->started)
        return stray_worst_loss(phase->setup, depths) / 3;
    double slowdown = slack_slowdown(phase, depths, claim);
    return slowdown / (1 + slowdown);
}

double phase_expected_loss(const struct phase *phase, const double depths[])
{
    return expected_loss(phase, depths, slack_claim(phase));
}

double phase_expected_cut(const struct phase *phase, const double depths[])
{
    if (!phase->started)
        return stray_worst_loss(phase->setup, depths) / 2;
    return 1 - phase_power_w(phase, depths) / fmax(phase_power_w(phase, no_depths), 1e-9);
}

bool phase_is_relieved(const struct phase *phase)
{
    return phase->relief > 3;
}

/* Whether a span tells of the loss under its caps, or only of the uncapped level. */
static bool is_exposed(const struct span *span)
{
    return span->caps.exposed > 0.2;
}

/* What the change from the phase's last caps to the span's should do to the job's rate. */
struct move {
    double from_loss, to_loss, variance;
};

static struct move expect_move(const struct phase *phase, const struct span *span)
{
    if (!is_exposed(span))
        return (struct move){0};
    /* Nodes stay in step only if their accounts do, so these take no hint from their own caps. */
    if (!phase->setup->alone) {
        double unrest = lasting_unrest + early_unrest / (1 + phase->ready_intervals / 10);
        return (struct move){.variance = unrest * unrest * span->caps.intervals};
    }
    const double *depths = span->caps.depths;
    struct move move = {expected_loss(phase, phase->depths, phase->claim),
                        phase_expected_loss(phase, depths), 0};
    move.variance = (move.to_loss - move.from_loss) * (move.to_loss - move.from_loss);
    if (phase->started)
        move.variance = 0.5 * move.variance + slack_variance(phase, phase->depths, depths) +
                        slack_claim_variance(phase, phase->depths, depths);
    return move;
}

static struct reading read_rate(const struct phase *phase, const struct span *span)
{
    struct entry entry = {span->rate, span->caps.exposed, span->caps.intervals, span->rounding};
    return ledger_reading(&phase->time, &entry);
}

struct phase *phase_create(const struct policy_setup *setup, const struct span *span,
                           const struct phase *sibling)
{
    struct phase *phase = calloc(1, sizeof *phase + setup->socket_count * sizeof(struct response));
    if (!phase)
        return NULL;
    phase->setup = setup;
    phase->signal = span->signal;
    phase->span_length = span->caps.intervals;
    phase->options_age = INFINITY;
    /* Other nodes may have caps on that suited the phase before. */
    ledger_start(&phase->time, span->rate, 0, !setup->alone && is_exposed(span) ? 0.15 * 0.15 : 0);
    if (sibling && sibling->signal == span->signal) {
        phase->time.filter.noise = sibling->time.filter.noise;
        phase->time.filter.wander = sibling->time.filter.wander;
        phase->time.filter.evidence = fmin(sibling->time.filter.evidence, 6);
    }
    return phase;
}

/* `unseen` is the time for which the filter's level has wandered unread. */
static double surprise(const struct filter *filter, const struct reading *reading, double unseen,
                       double variance)
{
    variance += fmin(filter->wander * filter->noise * unseen, 0.03 * 0.03);
    return reading->error / sqrt(filter_spread(filter, reading) + variance);
}

double phase_misfit(const struct phase *phase, const struct span *span, double age)
{
    if (span->signal != phase->signal)
        return INFINITY;
    if (isnan(span->rate))
        return 0;
    double unseen = age - phase->last_seen, exposed = span->caps.exposed;
    struct move move = expect_move(phase, span);
    struct reading reading = read_rate(phase, span);
    reading.error += log(1 - exposed * move.from_loss) - log(1 - exposed * move.to_loss);
    double variance = rate_tolerance * rate_tolerance +
                      fmax(0, span->jitter * span->jitter - phase->time.filter.noise);
    /* Other nodes may change the rate at will, but not the speed of this node's own work. */
    if (!phase->setup->alone && is_exposed(span) && phase->started)
        move.variance += 0.05 * 0.05;
    /* An untried cap may cost far more than expected, and must not pass for another phase. */
    double misfit = fabs(surprise(&phase->time.filter, &reading, unseen,
                                  variance + (reading.error < 0 ? 3 : 1) * move.variance));

    /* However little we know of a cap, it does not make a phase faster. */
    struct entry uncapped = {span->rate, 0, span->caps.intervals, span->rounding};
    reading = ledger_reading(&phase->time, &uncapped);
    misfit = fmax(misfit, surprise(&phase->time.filter, &reading, unseen, variance));

    for (int s = 0; s < phase->setup->socket_count && phase->started; s++) {
        const struct response *socket = &phase->sockets[s];
        if (response_read_speed(socket, s, span, &reading))
            misfit = fmax(misfit,
                          0.7 * fabs(surprise(&socket->speed.filter, &reading, unseen, variance)));
        if (socket->metered && response_read_power(socket, s, span, &reading))
            misfit = fmax(misfit, 0.7 * fabs(surprise(&socket->power.filter, &reading, unseen,
                                                      power_tolerance * power_tolerance)));
    }
    return misfit;
}

void phase_doubt(struct phase *phase, const struct span *span)
{
    if (span->signal != phase->signal)
        return;
    struct reading reading = read_rate(phase, span);
    filter_doubt(&phase->time.filter, &reading);
    for (int s = 0; s < phase->setup->socket_count && phase->started; s++) {
        struct response *socket = &phase->sockets[s];
        if (response_read_speed(socket, s, span, &reading))
            filter_doubt(&socket->speed.filter, &reading);
        if (response_read_power(socket, s, span, &reading))
            filter_doubt(&socket->power.filter, &reading);
    }
}

static void book_power(struct phase *phase, const struct span *span, double unseen)
{
    const struct exposure *caps = &span->power_caps;
    double power_w = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        power_w += span->powers_w[s] > 0 ? span->powers_w[s] : 0;
    if (!phase->metered && power_w > 0) {
        double cut = phase_expected_cut(phase, phase->depths);
        ledger_start(&phase->power, power_w, cut, cut * cut / 4);
        phase->metered = true;
    }
    if (!phase->metered)
        return;
    filter_pass_time(&phase->power.filter, unseen);
    if (is_exposed(span)) {
        double from = phase_expected_cut(phase, phase->depths),
               to = phase_expected_cut(phase, span->caps.depths);
        ledger_move(&phase->power, from, to, 0.2 * (to - from) * (to - from));
    }
    ledger_charge(&phase->power, span->caps.capped * span->caps.intervals);
    if (power_w > 0) {
        struct entry entry = {power_w, caps->capped, caps->intervals, 0};
        struct reading reading = ledger_reading(&phase->power, &entry);
        filter_learn(&phase->power.filter, &reading);
    }
}

static void book_time(struct phase *phase, const struct span *span, double unseen)
{
    struct move move = expect_move(phase, span);
    if (phase_is_relieved(phase))
        phase->relief = 0;
    if (span->caps.capped > 0.5 && span->rate > 0 && phase->started) {
        /* Sums the evidence that the caps cost nothing, rather than what they should. */
        double expected = phase_expected_loss(phase, span->caps.depths) * span->caps.capped;
        double loss = 1 - span->rate / ledger_uncapped(&phase->time);
        double variance = phase->time.filter.noise / span->caps.intervals + 0.015 * 0.015;
        phase->relief = fmax(0, phase->relief + expected * (expected / 2 - loss) / variance);
    }
    filter_pass_time(&phase->time.filter, unseen);
    ledger_move(&phase->time, move.from_loss, move.to_loss, move.variance);
    if (is_exposed(span) && !isnan(span->rate)) {
        struct reading reading = read_rate(phase, span);
        double excess =
            reading.error * reading.error - 9 * filter_spread(&phase->time.filter, &reading);
        if (excess > 0 && (reading.error < 0 || ledger_loss(&phase->time) > reading.error / 2))
            ledger_move(&phase->time, 0, 0, excess);
    }
    ledger_charge(&phase->time, span->caps.exposed * span->caps.intervals);
    if (!isnan(span->rate)) {
        struct reading reading = read_rate(phase, span);
        filter_learn(&phase->time.filter, &reading);
    }
}

static void count_time(struct phase *phase, const struct span *span)
{
    const struct exposure *caps = &span->caps;
    if (phase_is_ready(phase))
        phase->ready_intervals += caps->intervals;
    phase->intervals += caps->intervals;
    phase->exposed_intervals += caps->exposed * caps->intervals;
    phase->capped_intervals += caps->capped * caps->intervals;
    if (!isnan(span->rate))
        phase->reference_intervals += (1 - caps->exposed) * caps->intervals;
    phase->span_length += 0.2 * (caps->intervals - phase->span_length);
    phase->options_age += caps->intervals;
    phase->energy += span->energy;
}

void phase_learn(struct phase *phase, const struct span *span, double age)
{
    double unseen = phase->intervals > 0 ? age - phase->last_seen : 0;
    book_time(phase, span, unseen);
    book_power(phase, span, unseen);
    if (is_exposed(span)) {
        for (int s = 0; s < phase->setup->socket_count; s++)
            phase->depths[s] = span->caps.depths[s];
        phase->claim = slack_claim(phase);
    }

    bool measured = !isnan(span->rate);
    if (!phase->started && measured && span->caps.capped < 0.1 && span->power_caps.intervals > 0) {
        for (int s = 0; s < phase->setup->socket_count; s++)
            response_start(&phase->sockets[s], s, span, phase->setup->ranges[s]);
        slack_start(phase);
        phase->started = true;
    }
    for (int s = 0; s < phase->setup->socket_count && phase->started; s++) {
        filter_pass_time(&phase->sockets[s].speed.filter, fmax(0, unseen - span->caps.intervals));
        curve_pass_time(&phase->sockets[s].speed, span->caps.intervals);
        curve_pass_time(&phase->sockets[s].power, span->caps.intervals);
        response_learn(&phase->sockets[s], s, span);
    }
    if (measured && phase_is_ready(phase))
        slack_learn(phase, span);
    count_time(phase, span);
    phase->last_seen = age;
}

struct account phase_account(const struct phase *phase)
{
    struct account account = {.intervals = phase->intervals,
                              .capped_intervals = phase->capped_intervals,
                              .energy = phase->energy};
    double lag = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        lag = fmax(lag, response_lag(&phase->sockets[s]));
    account.lost = ledger_total(&phase->time) + lag * phase->capped_intervals;
    account.lost_variance = ledger_variance(&phase->time);
    /* A cap speeds nothing up, so a phase that seems to have gained earns the others nothing. */
    account.unseen_lost = fmax(0, -account.lost);
    if (phase->reference_intervals > 0)
        account.measured_intervals = phase->intervals;
    if (phase->metered) {
        double power_w = phase->energy / fmax(phase->intervals - ledger_total(&phase->power),
                                              phase->intervals / 10);
        account.saved = power_w * ledger_total(&phase->power);
        account.saved_variance = power_w * power_w * ledger_variance(&phase->power);
        account.lost_energy = power_w * account.lost;
    }
    return account;
}
