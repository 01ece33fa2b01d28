#include "replay/drawn.h"

enum { ODD_POINTS = 7 };

typedef void sweep_drawer(struct sweep *sweep, struct random *random);

static double between_orders(struct random *random, double low, double high)
{
    return exp(random_between(random, log(low), log(high)));
}

static void draw_formula(struct sweep *sweep, struct random *random)
{
    struct formula formula;
    formula.cpu_share = random_between(random, 0, 1);
    formula.draw = fmin(random_between(random, 0.7, 1.3), 1);
    formula.static_share = random_between(random, 0.25, 0.45);
    formula.exponent = random_between(random, 1.5, 4.5);
    sweep_from_formula(sweep, formula, sweep->low_w, sweep->high_w);
}

static void draw_odd(struct sweep *sweep, struct random *random)
{
    double high_w = sweep->high_w, step_w = (high_w - sweep->low_w) / (ODD_POINTS - 1);
    double draw_w = high_w * fmin(random_between(random, 0.7, 1.4), 1);
    double filled = random_between(random, 0.92, 1), slope = between_orders(random, 0.04, 1.2);
    struct sweep_point points[ODD_POINTS] = {{high_w, 1, fmin(draw_w, filled * high_w)}};
    for (int i = 1; i < ODD_POINTS; i++) {
        double cap_w = high_w - i * step_w;
        if (i < ODD_POINTS - 1)
            cap_w += random_between(random, -0.4, 0.4) * step_w;
        double power_w = fmin(draw_w, filled * cap_w), bend = between_orders(random, 0.3, 3);
        if (random_below(random, 5) == 0)
            bend = 0;
        double time = points[i - 1].time * pow(points[i - 1].power_w / power_w, slope * bend);
        points[i] = (struct sweep_point){cap_w, time, power_w};
        slope = fmin(slope * random_between(random, 1, 1.6), 1.2);
    }
    sweep_from_points(sweep, points, ODD_POINTS);
}

static void draw(struct workload *workload, struct random *random, bool phased,
                 sweep_drawer *draw_sweep)
{
    workload->stage_count = phased ? 2 + (int)random_below(random, MAX_STAGES - 1) : 1;
    for (int i = 0; i < workload->stage_count; i++) {
        struct stage *stage = &workload->stages[i];
        *stage = workload->stages[0];
        draw_sweep(&stage->sweep, random);
        stage->length = between_orders(random, 12, 120);
        stage->iteration = between_orders(random, 0.003, phased ? 0.5 : 2);
        stage->communication = between_orders(random, 0.01, 0.3);
    }
    struct conditions *conditions = &workload->conditions;
    conditions->noise = random_between(random, 0.005, 0.03);
    conditions->wander = random_between(random, 0, 0.015);
    conditions->outliers = random_between(random, 0, 0.01);
    conditions->interval_s = random_below(random, 2) ? 1 : 0.1;
}

void draw_steady(struct workload *workload, struct random *random)
{
    draw(workload, random, false, draw_formula);
}

void draw_phased(struct workload *workload, struct random *random)
{
    draw(workload, random, true, draw_formula);
}

void draw_odd_steady(struct workload *workload, struct random *random)
{
    draw(workload, random, false, draw_odd);
}

void draw_odd_phased(struct workload *workload, struct random *random)
{
    draw(workload, random, true, draw_odd);
}

void draw_odd_drifting(struct workload *workload, struct random *random)
{
    draw_odd_steady(workload, random);
    workload->conditions.drift = random_between(random, -0.4, 0.6);
}

void draw_odd_imbalanced(struct workload *workload, struct random *random)
{
    draw_odd_steady(workload, random);
    workload->conditions.imbalance = random_between(random, 0.05, 0.5);
}

static void draw_nodes(struct conditions *conditions, struct random *random)
{
    conditions->interval_s = 1;
    conditions->imbalance = random_between(random, 0, 0.2);
    conditions->chip_spread = random_between(random, 0.01, 0.04);
}

void draw_cluster(struct workload *workload, struct random *random)
{
    draw_steady(workload, random);
    workload->conditions.nodes = LARGE_JOB_NODES;
    draw_nodes(&workload->conditions, random);
}

void draw_odd_cluster(struct workload *workload, struct random *random)
{
    draw_odd_steady(workload, random);
    workload->conditions.nodes = (int)between_orders(random, 2, 128);
    draw_nodes(&workload->conditions, random);
}
