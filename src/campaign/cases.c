#include "campaign/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct mean {
    double sum, weight;
};

struct cap_means {
    struct mean cap_w, power_w, instructions_per_s, pace;
};

static void mean_add(struct mean *mean, double value, double weight)
{
    if (isfinite(value)) {
        mean->sum += value * weight;
        mean->weight += weight;
    }
}

static double mean_of(struct mean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : NAN;
}

static double ratio(double a, double b)
{
    return a > 0 && b > 0 ? a / b : NAN;
}

static int compare_cases(const void *left, const void *right)
{
    const struct trial *a = left, *b = right;
    const char *const keys[][2] = {{a->from.application, b->from.application},
                                   {a->from.host, b->from.host},
                                   {a->from.cpu, b->from.cpu},
                                   {a->case_name, b->case_name}};
    for (size_t k = 0; k < sizeof keys / sizeof *keys; k++) {
        const int order = keys[k][0] == keys[k][1] ? 0 : strcmp(keys[k][0], keys[k][1]);
        if (order)
            return order;
    }
    if (a->from.simulated != b->from.simulated)
        return a->from.simulated - b->from.simulated;
    return (a->found_cap_w > b->found_cap_w) - (a->found_cap_w < b->found_cap_w);
}

void cases_sort(struct trials *trials)
{
    qsort(trials->rows, trials->count, sizeof *trials->rows, compare_cases);
}

/* Paces compare only within a kind. The one that most trials have; of equals, the most trusted. */
static enum progress_kind common_progress(const struct trial *first, const struct trial *end)
{
    int counts[PROGRESS_KINDS] = {};
    enum progress_kind best = PROGRESS_MARKS;
    for (int kind = 0; kind < PROGRESS_KINDS; kind++) {
        for (const struct trial *trial = first; trial < end; trial++)
            counts[kind] += trial->performance.paces[kind] > 0;
        best = counts[kind] > counts[best] ? (enum progress_kind)kind : best;
    }
    return best;
}

static void draw_curve(const struct cap_means *means, struct trial_case *out)
{
    const struct cap_means *uncapped = &means[100];
    for (int percent = 0; percent <= 100; percent++) {
        const struct cap_means *at = &means[percent];
        out->points[percent] = (struct cap_point){
            .cap_w = mean_of(at->cap_w),
            .time = ratio(mean_of(uncapped->pace), mean_of(at->pace)),
            .power = ratio(mean_of(at->power_w), mean_of(uncapped->power_w)),
            .instructions_per_joule = ratio(mean_of(at->instructions_per_s), mean_of(at->power_w)),
        };
        out->caps += at->cap_w.weight > 0;
    }
}

bool cases_next(const struct trials *trials, int *next, double most_drift, struct trial_case *out)
{
    if (*next == trials->count)
        return false;
    const struct trial *first = &trials->rows[*next];
    while (*next < trials->count && compare_cases(first, &trials->rows[*next]) == 0)
        ++*next;
    const struct trial *end = &trials->rows[*next];

    *out = (struct trial_case){first->from, .found_cap_w = first->found_cap_w};
    const enum progress_kind kind = common_progress(first, end);
    struct mean features[FEATURE_COUNT] = {};
    struct cap_means means[101] = {};
    for (const struct trial *trial = first; trial < end; trial++) {
        const struct performance *did = &trial->performance;
        if (did->drift > most_drift) {
            out->drifting++;
            continue;
        }
        const double weight = did->seconds > 0 ? did->seconds : 1;
        struct cap_means *at = &means[lround(100 * did->cap_w / trial->found_cap_w)];
        mean_add(&at->cap_w, did->cap_w, weight);
        mean_add(&at->power_w, did->power_w, weight);
        mean_add(&at->instructions_per_s, did->instructions_per_s, weight);
        mean_add(&at->pace, did->paces[kind], weight);
        for (int f = 0; f < FEATURE_COUNT; f++)
            mean_add(&features[f], trial->features[f], 1);
    }
    for (int f = 0; f < FEATURE_COUNT; f++)
        out->features[f] = mean_of(features[f]);
    out->whole = !((double)(end - first - out->drifting) < first->planned_caps);
    draw_curve(means, out);
    return true;
}

struct cap_point case_interpolate(const struct trial_case *of, int percent)
{
    int below = percent, above = percent;
    while (below > 0 && isnan(of->points[below].cap_w))
        below--;
    while (above < 100 && isnan(of->points[above].cap_w))
        above++;
    const struct cap_point low = of->points[below], high = of->points[above];
    const double share = above > below ? (double)(percent - below) / (above - below) : 0;
    return (struct cap_point){of->found_cap_w * percent / 100,
                              low.time + share * (high.time - low.time),
                              low.power + share * (high.power - low.power), NAN};
}

/* NaN unless each cap tried has a cost, as the missing one might have been the least. */
static double cheapest_cap(const struct trial_case *of, const double costs[101])
{
    double best_w = NAN, least = INFINITY;
    for (int percent = 100; percent >= 0 && of->whole; percent--) {
        if (!isnan(of->points[percent].cap_w) && isnan(costs[percent]))
            return NAN;
        if (costs[percent] < least) {
            least = costs[percent];
            best_w = of->points[percent].cap_w;
        }
    }
    return best_w;
}

double case_most_efficient_cap(const struct trial_case *of)
{
    double costs[101];
    for (int percent = 0; percent <= 100; percent++)
        costs[percent] = -of->points[percent].instructions_per_joule;
    return cheapest_cap(of, costs);
}

double case_thriftiest_cap(const struct trial_case *of, double budget)
{
    const double rounding = 1e-9;
    double costs[101];
    for (int percent = 0; percent <= 100; percent++) {
        const struct cap_point *point = &of->points[percent];
        costs[percent] =
            point->time > 1 + budget + rounding ? INFINITY : point->time * point->power;
    }
    return cheapest_cap(of, costs);
}
