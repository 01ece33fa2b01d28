/* The workloads that replay knows by name. Only those of the thesis come from measurements. */
#include "replay/workload.h"

#include "base/common.h"
#include "replay/drawn.h"

#include <stdio.h>
#include <stdlib.h>

/* A socket like the thesis's EPYC 7702. Sweeps reach below the floor, for chips that need more. */
static constexpr double found_w = 200;
static constexpr double lowest_w = 90;

enum code { MEMORY, MIXED, COMPUTE, IDLE, FRUGAL, TOUCHY };

static const struct formula formulas[] = {
    [MEMORY] = {0.3, 1, 0.42, 4}, [MIXED] = {0.55, 1, 0.36, 3.4}, [COMPUTE] = {1, 1, 0.32, 2.8},
    [IDLE] = {0.01, 1, 0.4, 4},   [FRUGAL] = {0.4, 0.8, 0.45, 3}, [TOUCHY] = {1, 1, 0.4, 1.1},
};

struct modelled_stage {
    enum code code;
    double length, iteration, communication;
};

/* Conditions left at zero are the usual ones. */
static const struct modelled {
    const char *name;
    struct modelled_stage stages[MAX_STAGES];
    struct conditions conditions;
} modelled[] = {
    {"steady/memory", {{MEMORY, 1, 0.05, 0.05}}, {}},
    {"steady/mixed", {{MIXED, 1, 0.1, 0.1}}, {}},
    {"steady/compute", {{COMPUTE, 1, 0.02, 0.02}}, {}},
    {"steady/insensitive", {{IDLE, 1, 0.1, 0.05}}, {}},
    {"steady/frugal", {{FRUGAL, 1, 0.01, 0.2}}, {}},
    {"steady/touchy", {{TOUCHY, 1, 0.1, 0.02}}, {}},
    {"steady/counters-only", {{MIXED, 1, 0.01, 0}}, {.view = VIEW_COUNTERS}},
    {"steady/long-iterations", {{MIXED, 1, 2.6, 0.03}}, {}},
    {"phased/two", {{MEMORY, 40, 0.05, 0.1}, {COMPUTE, 30, 0.12, 0.02}}, {}},
    {"phased/three",
     {{COMPUTE, 25, 0.2, 0.02}, {IDLE, 15, 0.02, 0.3}, {MIXED, 35, 0.07, 0.05}},
     {}},
    {"phased/brief", {{IDLE, 9, 0.03, 0.05}, {TOUCHY, 7, 0.1, 0.05}}, {}},
    {"phased/same-rate", {{IDLE, 60, 0.1, 0.05}, {COMPUTE, 60, 0.1, 0.05}}, {}},
    {"drifting/slower", {{MIXED, 1, 0.1, 0.05}}, {.drift = 0.4}},
    {"drifting/faster", {{MEMORY, 1, 0.1, 0.05}}, {.drift = -0.3}},
    {"imbalanced/compute", {{COMPUTE, 1, 0.1, 0.03}}, {.imbalance = 0.3}},
    {"imbalanced/mixed", {{MIXED, 1, 0.05, 0.15}}, {.imbalance = 0.12}},
    {"rough/noisy", {{MIXED, 1, 0.1, 0.05}}, {.noise = 0.05}},
    {"rough/erratic", {{COMPUTE, 1, 0.01, 0.1}}, {.noise = 0.25}},
    {"rough/neighbours",
     {{MIXED, 1, 0.1, 0.05}},
     {.interval_s = 0.1, .start_up = 15, .wander = 0.03, .outliers = 0.02}},
    {"rough/untimed", {{MIXED, 1, 0.1, 0.05}}, {.view = VIEW_CALLS}},
    {"rough/hybrid", {{COMPUTE, 1, 0.1, 0.03}}, {.false_wait = 0.4}},
    {"cluster/mixed", {{MIXED, 1, 0.1, 0.1}}, {.nodes = LARGE_JOB_NODES, .chip_spread = 0.03}},
    {"cluster/imbalanced",
     {{COMPUTE, 1, 0.1, 0.05}},
     {.nodes = LARGE_JOB_NODES, .chip_spread = 0.03, .imbalance = 0.2}},
    {"cluster/talkative",
     {{MEMORY, 1, 0.02, 0.35}},
     {.nodes = LARGE_JOB_NODES, .chip_spread = 0.03}},
    {"cluster/touchy", {{TOUCHY, 1, 0.1, 0.1}}, {.nodes = LARGE_JOB_NODES, .chip_spread = 0.01}},
    {"cluster/phased",
     {{MEMORY, 40, 0.05, 0.1}, {COMPUTE, 30, 0.12, 0.02}},
     {.nodes = LARGE_JOB_NODES, .chip_spread = 0.03}},
};

/* Schiffmann (2022), Table 7.4: what a cap of 160 W did, against 200 W, in percent. */
static const struct measured {
    const char *name;
    double power_w, saving, slowdown;
} thesis[] = {
    {"thesis/FT", 200, 14.62, 6.73},    {"thesis/BT", 200, 8.0, 15.06},
    {"thesis/LU", 200, 11.89, 10.2},    {"thesis/SP", 200, 18.93, 0.57},
    {"thesis/Ember", 200, 20.1, -0.11}, {"thesis/OpenFOAM", 155, 9.74, 0.6},
};

static const struct {
    const char *name;
    void (*draw)(struct workload *, struct random *);
} drawn[] = {
    {"cluster/drawn", draw_cluster},
    {"drawn/steady", draw_steady},
    {"drawn/phased", draw_phased},
    {"held-back/steady", draw_odd_steady},
    {"held-back/phased", draw_odd_phased},
    {"held-back/drifting", draw_odd_drifting},
    {"held-back/imbalanced", draw_odd_imbalanced},
    {"held-back/cluster", draw_odd_cluster},
};

void workload_from_sweep(struct workload *workload, const char *name, const struct sweep *sweep)
{
    *workload = (struct workload){
        .found_w = sweep->high_w,
        .floor_w = fmax(sweep->low_w, sweep->high_w / 2),
        .conditions = {1, 450, 1, .noise = 0.02, .own_noise = 0.005},
        .stage_count = 1,
        .stages = {{*sweep, .length = 1, .iteration = 0.1}},
    };
    snprintf(workload->name, sizeof workload->name, "%s", name);
}

static void model(struct workload *workload, const struct modelled *job)
{
    struct sweep sweep;
    sweep_from_formula(&sweep, formulas[job->stages[0].code], lowest_w, found_w);
    workload_from_sweep(workload, job->name, &sweep);
    for (int i = 0; i < MAX_STAGES && job->stages[i].length > 0; i++) {
        const struct modelled_stage *stage = &job->stages[i];
        sweep_from_formula(&sweep, formulas[stage->code], lowest_w, found_w);
        workload->stages[i] =
            (struct stage){sweep, stage->length, stage->iteration, stage->communication};
        workload->stage_count = i + 1;
    }
    struct conditions usual = workload->conditions, *conditions = &workload->conditions;
    *conditions = job->conditions;
    conditions->intervals = usual.intervals;
    conditions->own_noise = usual.own_noise;
    conditions->nodes = conditions->nodes ? conditions->nodes : usual.nodes;
    conditions->interval_s = conditions->interval_s ? conditions->interval_s : usual.interval_s;
    conditions->noise = conditions->noise ? conditions->noise : usual.noise;
}

static void quote(struct workload *workload, const struct measured *job)
{
    double time = 1 + job->slowdown / 100;
    struct sweep_point points[] = {{200, 1, job->power_w},
                                   {160, time, job->power_w * (1 - job->saving / 100) / time}};
    struct sweep sweep;
    sweep_from_points(&sweep, points, COUNT_OF(points));
    workload_from_sweep(workload, job->name, &sweep);
}

struct workload *workloads_built_in(int *count, struct error *error)
{
    *count = COUNT_OF(modelled) + COUNT_OF(thesis) + COUNT_OF(drawn);
    struct workload *workloads = calloc(*count, sizeof *workloads), *next = workloads;
    if (!workloads) {
        error_errno(error, "cannot list the workloads");
        return nullptr;
    }
    for (int i = 0; i < COUNT_OF(modelled); i++)
        model(next++, &modelled[i]);
    for (int i = 0; i < COUNT_OF(thesis); i++)
        quote(next++, &thesis[i]);
    for (int i = 0; i < COUNT_OF(drawn); i++) {
        model(next, &(struct modelled){drawn[i].name, {{MIXED, 1, 0.1, 0}}, {}});
        next++->draw = drawn[i].draw;
    }
    return workloads;
}
