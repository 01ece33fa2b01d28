/* Policy auto: the least energy within a budget of slowdown. docs/auto.md tells how it decides. */
#include "control/auto.h"

#include "control/forecast.h"
#include "control/plan.h"

#include <math.h>
#include <stdlib.h>

/* What the advisor's cap is meant to cost, and how far we take that to be off. */
static constexpr double advised_fall = 0.05;
static constexpr double advice_deviation = 0.03;

/* Progress that varies more than this from span to span cannot show a slowdown. */
static constexpr double most_noise = 0.3;

static void *create(const struct policy_setup *setup)
{
    struct controller *controller = calloc(1, sizeof *controller);
    if (!controller)
        return nullptr;
    controller->setup = *setup;
    controller->appointment.window = WINDOW_SURE;
    pace_start(&controller->pace, setup->settings->interval_s);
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
    const struct phases *phases = &controller->phases;
    struct phase *phase = phases->detour.strays ? phases->detour.candidate : phases->current;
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

/* The span has been given to its phase. */
static void time_caps(struct controller *controller, const struct span *span)
{
    const struct phase *phase =
        controller->phases.detour.strays ? nullptr : controller->phases.current;
    bool whole = fabs(span->caps.intervals - 1) < 0.3;
    settling_learn(&controller->pace.settling,
                   (struct step){whole ? span->rate : NAN, span->released,
                                 phase ? ledger_loss(&phase->time) : NAN,
                                 phase ? phase->time.filter.noise : NAN});
}

struct account auto_account(const struct controller *controller)
{
    struct account account = phases_account(&controller->phases);
    double arrears = 1 + settling_arrears(&controller->pace.settling);
    account.lost *= arrears;
    account.lost_energy *= arrears;
    double blurred = account.lost * settling_blur(&controller->pace.settling);
    account.lost_variance += blurred * blurred;
    return account;
}

/* Sets the depths, which start at zero, and returns the reason for them. */
static const char *steer(struct controller *controller, double intervals, double depths[])
{
    static const char *const reasons[] = {
        [LIMIT_NO_GAIN] = "no cap saves energy",
        [LIMIT_ENERGY] = "the cap that saves most",
        [LIMIT_BUDGET] = "the deepest cap within the budget",
        [LIMIT_TRIAL] = "trying again whether a cap saves energy",
        [LIMIT_PROBE] = "probing how long the other nodes wait",
        [LIMIT_VOTE] = "showing the other nodes which slowdown would pay here",
        [LIMIT_CREDIT] = "held back until more budget is earned",
    };
    struct phases *phases = &controller->phases;
    struct phase *phase = phases->current;
    if (!phase && !phases->detour.strays)
        return "no sign of progress";
    if (!phase || phases->detour.strays > 1 || !phase_is_ready(phase))
        return "measuring a new phase";
    if (controller->stalled)
        return "progress has stalled";
    if (phase->time.filter.noise > most_noise * most_noise * phase->span_length)
        return "progress is too uneven to measure";
    if (!controller->setup.alone && controller->appointment.window != WINDOW_NONE)
        return "reference window";

    struct account account = auto_account(controller);
    double budget = controller->setup.settings->slowdown_percent / 100;
    struct means means = {budget, account_credit(&account, budget), controller->age,
                          fmax(controller->rest_w, 0)};
    struct plan plan = plan_make(phases, &means, controller->appointment.draw);
    controller->found_no_gain |= plan.limit == LIMIT_NO_GAIN;

    if (controller->setup.alone && plan.limit != LIMIT_NO_GAIN &&
        schedule_alone(&controller->schedule, phases, &means, &plan, intervals))
        return "reference window";
    for (int s = 0; s < controller->setup.socket_count; s++)
        depths[s] = plan.depths[s];
    return reasons[plan.limit];
}

static void post_lookout(struct controller *controller, const double depths[])
{
    const struct phases *phases = &controller->phases;
    struct phase *phase = phases->current;
    struct lookout *lookout = &controller->lookout;
    *lookout = (struct lookout){};
    if (!phase || !phase->started || phases->detour.strays > 1)
        return;
    double loss = forecast_loss(phase, depths);
    if (!controller->setup.alone)
        loss = controller->appointment.window == WINDOW_NONE ? ledger_loss(&phase->time) : 0;
    *lookout = (struct lookout){
        .phase = phase,
        .expected = ledger_uncapped(&phase->time) * (1 - loss),
        .concerned = !controller->stalled && (phases->count > 1 || forecast_worst_loss(depths) > 0),
        .impatient = phases->detour.strays && phase == phases->detour.origin,
        .silence = controller->pace.silence,
    };
}

static bool glance(void *state, const struct glance *glance)
{
    struct controller *controller = state;
    return lookout_glance(&controller->lookout, glance);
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
    read_node_meter(controller, observation);

    /* After a skipped interval, the other nodes may have left the window without us. */
    bool reference = controller->appointment.window == WINDOW_SURE && intervals < 1.6;
    struct span span;
    bool ended = pace_add(&controller->pace, setup, observation, decision, reference, &span);
    if (ended && phases_add(&controller->phases, setup, &span, controller->age) < 0)
        return error_set(error, "policy auto is out of memory");
    if (ended)
        time_caps(controller, &span);
    controller->stalled = (controller->stalled || observation->cut_short) &&
                          controller->pace.silence >= intervals / 2 && !ended;
    characterise(controller, observation);

    if (!setup->alone && !observation->cut_short)
        controller->appointment = windows_shared(observation->wall_s, settings->interval_s,
                                                 controller->age, settings->slowdown_percent / 100);
    decision->phase = 0;
    for (int p = 0; p < controller->phases.count; p++)
        if (controller->phases.known[p] == controller->phases.current)
            decision->phase = p + 1;
    double depths[MAX_SOCKETS] = {};
    const char *reason = steer(controller, intervals, depths);
    post_lookout(controller, depths);
    for (int s = 0; s < setup->socket_count; s++) {
        struct cap_range range = setup->ranges[s];
        double cap_w = fmax(round(range.found_w * (1 - depths[s])), range.floor_w);
        decision->sockets[s] =
            (struct choice){depths[s] > 0 ? fmin(cap_w, range.found_w) : range.found_w, reason};
    }
    return 0;
}

const struct policy_ops auto_policy = {create, destroy, decide, auto_outcome, auto_list_findings,
                                       glance};
