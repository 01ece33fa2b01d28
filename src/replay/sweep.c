#include "replay/sweep.h"

#include <math.h>
#include <stdlib.h>

static double cap_at(const struct sweep *sweep, double step)
{
    return sweep->low_w + (sweep->high_w - sweep->low_w) * step / SWEEP_STEPS;
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_cap_and_time(const void *left, const void *right)
{
    const struct sweep_point *a = left, *b = right;
    return a->cap_w != b->cap_w ? compare(a->cap_w, b->cap_w) : compare(a->time, b->time);
}

/* Leaves one point for each cap, the run of median time. Returns how many. */
static int take_medians(struct sweep_point *points, int count)
{
    qsort(points, count, sizeof *points, by_cap_and_time);
    int caps = 0;
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && points[end].cap_w == points[first].cap_w)
            end++;
        struct sweep_point a = points[(first + end - 1) / 2], b = points[(first + end) / 2];
        points[caps++] =
            (struct sweep_point){a.cap_w, (a.time + b.time) / 2, (a.power_w + b.power_w) / 2};
    }
    return caps;
}

static double *figure(struct sweep_point *point, int direction)
{
    return direction > 0 ? &point->power_w : &point->time;
}

/* Isotonic regression: neighbours that run against `direction` are pooled into their mean. */
static void make_monotone(struct sweep_point *points, int count, int direction)
{
    for (int last = 1; last < count; last++) {
        int first = last;
        double sum = *figure(&points[last], direction), mean = sum;
        while (first > 0 && direction * (*figure(&points[first - 1], direction) - mean) > 0) {
            sum += *figure(&points[--first], direction);
            mean = sum / (last - first + 1);
        }
        for (int i = first; i <= last; i++)
            *figure(&points[i], direction) = mean;
    }
}

void sweep_from_points(struct sweep *sweep, struct sweep_point *points, int count)
{
    count = take_medians(points, count);
    make_monotone(points, count, 1);
    make_monotone(points, count, -1);
    sweep->low_w = points[0].cap_w;
    sweep->high_w = points[count - 1].cap_w;
    for (int step = 0, i = 0; step <= SWEEP_STEPS; step++) {
        double cap_w = cap_at(sweep, step);
        while (i < count - 2 && points[i + 1].cap_w < cap_w)
            i++;
        struct sweep_point a = points[i], b = points[i + 1];
        double part = (cap_w - a.cap_w) / (b.cap_w - a.cap_w);
        sweep->time[step] = (a.time + part * (b.time - a.time)) / points[count - 1].time;
        sweep->power_w[step] = a.power_w + part * (b.power_w - a.power_w);
    }
}

void sweep_from_formula(struct sweep *sweep, struct formula formula, double low_w, double high_w)
{
    sweep->low_w = low_w;
    sweep->high_w = high_w;
    double draw_w = formula.draw * high_w, static_w = formula.static_share * draw_w;
    for (int step = 0; step <= SWEEP_STEPS; step++) {
        double power_w = fmin(cap_at(sweep, step), draw_w);
        double dynamic = fmax((power_w - static_w) / (draw_w - static_w), 0.02);
        sweep->time[step] = 1 + formula.cpu_share * (pow(dynamic, -1 / formula.exponent) - 1);
        sweep->power_w[step] = power_w;
    }
}

struct sweep_point sweep_at(const struct sweep *sweep, double cap_w)
{
    double place = (cap_w - sweep->low_w) / (sweep->high_w - sweep->low_w) * SWEEP_STEPS;
    place = place < 0 ? 0 : place > SWEEP_STEPS ? SWEEP_STEPS : place;
    int step = place < SWEEP_STEPS ? (int)place : SWEEP_STEPS - 1;
    const double *time = &sweep->time[step], *power_w = &sweep->power_w[step], part = place - step;
    return (struct sweep_point){cap_w, time[0] + part * (time[1] - time[0]),
                                power_w[0] + part * (power_w[1] - power_w[0])};
}

double sweep_cap_for(const struct sweep *sweep, double time)
{
    time *= 1 + 1e-12;
    if (sweep->time[0] <= time)
        return sweep->low_w;
    int slow = 0, fast = SWEEP_STEPS;
    while (fast - slow > 1) {
        int middle = (slow + fast) / 2;
        *(sweep->time[middle] <= time ? &fast : &slow) = middle;
    }
    if (sweep->time[fast] > time)
        return sweep->high_w;
    return cap_at(sweep,
                  slow + (sweep->time[slow] - time) / (sweep->time[slow] - sweep->time[fast]));
}
