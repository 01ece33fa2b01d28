/* Policy auto: the least energy within a budget of slowdown. docs/auto.md tells how it decides. */
#include "control/policy.h"

#include "control/plan.h"
#include "control/schedule.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* What the advisor's cap is meant to cost, and how far we take that to be off. */
static const double advised_fall = 0.05, advice_deviation = 0.03;

/* Progress that varies more than this from span to span cannot show a slowdown. */
static const double most_noise = 0.3;

struct controller {
    struct policy_setup setup;
    struct pace pace;
    struct phases phases;
    double age; /* in intervals */
    double rest_w, rest_basis;
    enum window window; /* what the running interval is */
    double window_left; /* intervals, for a node that is alone */
    unsigned windows;   /* how many it has opened */
    bool found_no_gain;
};

static void *create(const struct policy_setup *setup)
{
    struct controller *controller = calloc(1, sizeof *controller);
    if (!controller)
        return NULL;
    controller->setup = *setup;
    controller->window = WINDOW_SURE;
    pace_start(&controller->pace);
    controller->rest_w = setup->settings->base_power_w;
    if (isnan(controller->rest_w)) {
        controller->rest_w = 0;
        for (int s = 0; s < setup->socket_count; s++)
            controller->rest_w += fmax(setup->ranges[s].found_w / 3, 0);
    }
    return controller;
}

static void destroy(void *state)
{
    struct controller *controller = state;
    if (controller)
        phases_clear(&controller->phases);
    free(controller);
}

static void read_node_meter(struct controller *controller, const struct observation *observation)
{
    double rest_w = observation->node_power_w;
    if (!(rest_w > 0))
        return;
    for (int s = 0; s < controller->setup.socket_count; s++)
        rest_w -= fmax(observation->sockets[s].power_w, 0);
    controller->rest_basis = fmin(controller->rest_basis + 1, 100);
    controller->rest_w += (rest_w - controller->rest_w) / controller->rest_basis;
}

/* Keeps what the phase looks like uncapped, and shows that to the advisor until it answers. */
static void characterise(struct controller *controller, const struct observation *observation)
{
    const struct policy_setup *setup = &controller->setup;
    struct phase *phase = controller->phases.candidate;
    phase = phase ? phase : controller->phases.current;
    if (!phase || controller->pace.before.capped > 0)
        return;
    for (int s = 0; s < setup->socket_count; s++) {
        struct response *socket = &phase->sockets[s];
        sample_mean_add(&socket->uncapped, &observation->sockets[s], observation->duration_s);
        if (!setup->advisor.propose || socket->advised || !socket->can_cap ||
            !phase_is_ready(phase) || phase->capped_intervals > 10)
            continue;
        struct error why_not;
        struct sample character = sample_mean_get(&socket->uncapped);
        double cap_w = setup->advisor.propose(setup->advisor.context, &character, &why_not);
        if (!isfinite(cap_w))
            continue;
        struct cap_range range = setup->ranges[s];
        double depth = fmax(1 - fmax(cap_w, range.floor_w) / range.found_w, 0.05);
        curve_suggest(&socket->speed, depth, advised_fall, advice_deviation);
        socket->advised = true;
    }
}

/* Whether a node that is alone should spend the next interval on reference. */
static bool is_reference_due(struct controller *controller, const struct plan *plan,
                             const struct means *means, double intervals)
{
    struct phase *phase = controller->phases.current;
    if (controller->window_left > 0.5)
        return true;
    double spare = plan->limit == LIMIT_ENERGY ? fmax(0, means->credit.aim / means->age) : 0;
    double noise = sqrt(phase->time.filter.noise * (1 + 4 * phase->time.filter.wander));
    phase->reference_due +=
        intervals * schedule_density(noise, means->budget + 2 * spare, phase->intervals);

    /* Uneven gaps keep the windows from matching a period of the program. */
    double length = fmax(2, round(1.6 * phase->span_length));
    if (phase->reference_due < length * (0.6 + 0.4 * fmod(controller->windows * 0.618034, 1)))
        return false;
    phase->reference_due -= length;
    controller->window_left = length;
    controller->windows++;
    return true;
}

/* Returns the reason for the depths, which start as the last ones. */
static const char *steer(struct controller *controller, double intervals, double depths[])
{
    static const char *const reasons[] = {
        [LIMIT_NO_GAIN] = "no cap saves energy",
        [LIMIT_ENERGY] = "the cap that saves most",
        [LIMIT_BUDGET] = "the deepest cap within the budget",
        [LIMIT_PROBE] = "probing how long the other nodes wait",
        [LIMIT_CREDIT] = "held back until more budget is earned",
    };
    struct phases *phases = &controller->phases;
    struct phase *phase = phases->current;
    if (!phase && !phases->strays)
        return "no sign of progress";
    if (!phase || phases->strays > 1 || !phase_is_ready(phase))
        return "measuring a new phase";
    if (phase->time.filter.noise > most_noise * most_noise * phase->span_length)
        return "progress is too uneven to measure";
    if (!controller->setup.alone && controller->window != WINDOW_NONE) {
        phase->probing = false;
        return "reference window";
    }

    struct account account = phases_account(phases);
    double budget = controller->setup.settings->slowdown_percent / 100;
    struct means means = {budget, account_credit(&account, budget), controller->window_left > 0.5,
                          controller->age, fmax(controller->rest_w, 0)};
    struct plan plan = plan_make(phases, &means);
    controller->found_no_gain |= plan.limit == LIMIT_NO_GAIN;
    if (controller->setup.alone && plan.limit != LIMIT_NO_GAIN &&
        is_reference_due(controller, &plan, &means, intervals))
        return "reference window";
    for (int s = 0; s < controller->setup.socket_count; s++)
        depths[s] = plan.depths[s];
    return reasons[plan.limit];
}

static int decide(void *state, const struct observation *observation, struct decision *decision,
                  struct error *error)
{
    struct controller *controller = state;
    const struct policy_setup *setup = &controller->setup;
    const struct settings *settings = setup->settings;
    if (!observation) {
        for (int s = 0; s < setup->socket_count; s++)
            decision->sockets[s].reason = "reference window";
        return 0;
    }
    double intervals = observation->duration_s / settings->interval_s;
    if (!(intervals > 0))
        return 0;
    controller->age += intervals;
    controller->window_left -= intervals;
    read_node_meter(controller, observation);

    /* After a skipped interval, the other nodes may have left the window without us. */
    bool reference = controller->window == WINDOW_SURE && intervals < 1.6;
    struct span span;
    if (pace_add(&controller->pace, setup, observation, decision, reference, &span) &&
        phases_add(&controller->phases, setup, &span, controller->age) < 0)
        return error_set(error, "policy auto is out of memory");
    characterise(controller, observation);

    if (!setup->alone)
        controller->window = schedule_shared(observation->wall_s, settings->interval_s,
                                             controller->age, settings->slowdown_percent / 100);
    if (controller->window != WINDOW_NONE && !setup->alone)
        controller->window_left = 1 + 3;
    double depths[MAX_SOCKETS] = {0};
    const char *reason = steer(controller, intervals, depths);
    for (int s = 0; s < setup->socket_count; s++) {
        struct cap_range range = setup->ranges[s];
        double cap_w = fmax(round(range.found_w * (1 - depths[s])), range.floor_w);
        decision->sockets[s] =
            (struct choice){depths[s] > 0 ? fmin(cap_w, range.found_w) : range.found_w, reason};
    }
    return 0;
}

static struct outcome outcome(const void *state)
{
    const struct controller *controller = state;
    struct account account = phases_account(&controller->phases);
    struct outcome outcome = account_outcome(&account, fmax(controller->rest_w, 0),
                                             controller->setup.settings->interval_s);
    const char *status = "Capped within the budget.";
    if (!controller->phases.count)
        status =
            "Nothing was capped: MPI calls, marks and counters gave no usable sign of progress.";
    else if (controller->found_no_gain && account.capped_intervals < 0.25 * account.intervals)
        status = "Mostly uncapped: no cap that was tried saves energy.";
    else if (account.capped_intervals < 0.25 * account.intervals)
        status = "Mostly uncapped: the job was too short or too uneven to show what a cap costs.";
    snprintf(outcome.status, sizeof outcome.status, "%s", status);
    return outcome;
}

static void list_findings(const void *state, finding_visitor *visit, void *context)
{
    const struct controller *controller = state;
    const struct policy_setup *setup = &controller->setup;
    for (int p = 0; p < controller->phases.count; p++) {
        for (int s = 0; s < setup->socket_count; s++) {
            const struct response *socket = &controller->phases.known[p]->sockets[s];
            struct finding finding = {p, s, sample_mean_get(&socket->uncapped), .cap_w = 0};
            for (int knot = 1; knot <= CURVE_KNOTS && socket->paced; knot++) {
                if (socket->intervals_at[knot] < 2)
                    continue;
                double depth = knot * socket->speed.step;
                finding.cap_w = setup->ranges[s].found_w * (1 - depth);
                finding.seconds = socket->intervals_at[knot] * setup->settings->interval_s;
                finding.relative_time = exp(curve_fall(&socket->speed, depth));
                finding.relative_power =
                    socket->metered ? exp(-curve_fall(&socket->power, depth)) : NAN;
                visit(&finding, context);
            }
        }
    }
}

const struct policy_ops auto_policy = {create, destroy, decide, outcome, list_findings};
