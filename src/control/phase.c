#include "control/phase.h"

#include "control/forecast.h"
#include "control/slack.h"

#include <math.h>
#include <stdlib.h>

/* When a phase begins, other nodes may have caps on that cost about this much. */
static constexpr double inherited_loss = 0.15;

/* A rate so many deviations off under caps shows that the loss has jumped. */
static constexpr double jump_deviations = 3;

/* What a new phase takes from its sibling's noise counts as this many readings at most. */
static constexpr double inherited_evidence = 6;

struct phase *phase_create(const struct policy_setup *setup, const struct span *span,
                           const struct phase *sibling)
{
    struct phase *phase = calloc(1, sizeof *phase + setup->socket_count * sizeof(struct response));
    if (!phase)
        return nullptr;
    phase->setup = setup;
    phase->signal = span->signal;
    phase->span_length = span->caps.intervals;
    phase->reference_rate = span->rate;
    phase->options_age = INFINITY;
    bool inherits = !setup->alone && !span_is_reference(span);
    ledger_start(&phase->time, span->rate, 0, inherits ? inherited_loss * inherited_loss : 0);
    /* What has changed once by a step is taken to change by steps. */
    if (!sibling)
        ledger_expect_drift(&phase->time);
    if (sibling && sibling->signal == span->signal) {
        phase->time.filter.noise = sibling->time.filter.noise;
        phase->time.filter.wander = sibling->time.filter.wander;
        phase->time.filter.evidence = fmin(sibling->time.filter.evidence, inherited_evidence);
    }
    return phase;
}

bool phase_is_ready(const struct phase *phase)
{
    return phase->started && phase->reference_intervals > 1.4 * fmin(phase->span_length, 1) &&
           phase->intervals > 1.5 * phase->span_length;
}

static void book_time(struct phase *phase, const struct span *span, double unseen)
{
    struct ledger *ledger = &phase->time;
    struct move move = forecast_move(phase, span);
    ledger_pass_time(ledger, span->caps.intervals, unseen);
    ledger_move(ledger, move.from_loss, move.to_loss, move.variance);
    if (isnan(span->rate)) {
        ledger_charge(ledger, span->caps.exposed * span->caps.intervals);
        return;
    }
    struct reading reading = forecast_read_rate(phase, span);
    double excess = reading.error * reading.error -
                    jump_deviations * jump_deviations * filter_spread(&ledger->filter, &reading);
    if (excess > 0 && !span_is_reference(span) && reading.error < 2 * fmax(ledger_loss(ledger), 0))
        ledger_move(ledger, 0, 0, excess);
    ledger_charge(ledger, span->caps.exposed * span->caps.intervals);
    /* A logarithm would take a deep fall for a loss of more than all. */
    if (reading.error < -0.2)
        reading.error = expm1(reading.error + 0.2) - 0.2;
    filter_learn(&ledger->filter, &reading);
}

static void book_power(struct phase *phase, const struct span *span, double unseen)
{
    struct ledger *ledger = &phase->power;
    double power_w = 0, from = forecast_cut(phase, phase->depths);
    for (int s = 0; s < phase->setup->socket_count; s++)
        power_w += span->powers_w[s] > 0 ? span->powers_w[s] : 0;
    if (!phase->metered && power_w > 0) {
        ledger_start(ledger, power_w, from, from * from / 4);
        phase->metered = true;
    }
    if (!phase->metered)
        return;
    ledger_pass_time(ledger, span->caps.intervals, unseen);
    if (!span_is_reference(span)) {
        double to = forecast_cut(phase, span->caps.depths);
        ledger_move(ledger, from, to, (to - from) * (to - from) / 2);
    }
    ledger_charge(ledger, span->caps.capped * span->caps.intervals);
    if (power_w > 0) {
        struct entry entry = {power_w, span->power_caps.capped, span->power_caps.intervals, 0};
        struct reading reading = ledger_reading(ledger, &entry);
        filter_learn(&ledger->filter, &reading);
    }
}

static void learn_responses(struct phase *phase, const struct span *span, double unseen)
{
    const struct policy_setup *setup = phase->setup;
    if (!phase->started) {
        if (isnan(span->rate) || span->caps.capped > 0.15 || span->power_caps.intervals == 0)
            return;
        for (int s = 0; s < setup->socket_count; s++)
            response_start(&phase->sockets[s], s, span, setup->ranges[s]);
        slack_start(phase);
        phase->started = true;
    }
    for (int s = 0; s < setup->socket_count; s++)
        response_learn(&phase->sockets[s], s, span, unseen);
    if (span->rate > 0 && phase_is_ready(phase))
        slack_learn(phase, span);
}

static void count_time(struct phase *phase, const struct span *span)
{
    const struct exposure *caps = &span->caps;
    if (phase_is_ready(phase))
        phase->ready_intervals += caps->intervals;
    phase->intervals += caps->intervals;
    phase->capped_intervals += caps->capped * caps->intervals;
    /* Shared windows cannot grow to hold a long iteration, so there a part of one must do. */
    if (span->rate > 0 && (span_is_reference(span) || !phase->setup->alone))
        phase->reference_intervals += (1 - caps->exposed) * caps->intervals;
    if (span->rate > 0 && span_is_reference(span))
        phase->reference_rate +=
            (span->rate / (1 - caps->exposed * ledger_loss(&phase->time)) - phase->reference_rate) *
            fmin(caps->intervals / fmin(phase->reference_intervals, 6), 1);
    phase->iteration = span->iteration * caps->intervals;
    phase->span_length += 0.2 * (caps->intervals - phase->span_length);
    phase->options_age += caps->intervals;
    phase->energy += span->energy;
}

void phase_learn(struct phase *phase, const struct span *span, double age)
{
    double unseen = phase->intervals > 0 ? age - phase->last_seen : 0;
    book_time(phase, span, unseen);
    book_power(phase, span, unseen);
    if (!span_is_reference(span)) {
        for (int s = 0; s < phase->setup->socket_count; s++)
            phase->depths[s] = span->caps.depths[s];
        phase->claim = slack_claim(phase);
    }
    learn_responses(phase, span, unseen);
    count_time(phase, span);
    phase->last_seen = age;
}

struct account phase_account(const struct phase *phase)
{
    double lag = 0;
    for (int s = 0; s < phase->setup->socket_count; s++)
        lag = fmax(lag, response_lag(&phase->sockets[s]));
    struct account account = {
        .intervals = phase->intervals,
        .measured_intervals = phase->reference_intervals > 0 ? phase->intervals : 0,
        .capped_intervals = phase->capped_intervals,
        /* A cap speeds nothing up, so a seeming gain earns the other phases nothing. */
        .lost = fmax(0, ledger_total(&phase->time) + lag * phase->capped_intervals),
        .lost_variance = ledger_variance(&phase->time),
        .energy = phase->energy,
    };
    if (phase->metered) {
        double cut = ledger_total(&phase->power);
        double uncapped_w = phase->energy / fmax(phase->intervals - cut, phase->intervals / 10);
        account.saved = uncapped_w * cut;
        account.saved_variance = uncapped_w * uncapped_w * ledger_variance(&phase->power);
        account.lost_energy = uncapped_w * account.lost;
    }
    return account;
}
