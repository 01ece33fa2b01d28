#include "energy/validation.h"

#include "base/random.h"

#include <stdlib.h>

/* Start one zeroed. */
struct misses {
    int count;
    double squares[FORM_COUNT];
};

static void add_miss(struct misses *misses, const struct fit *fit, const double *values, int width)
{
    misses->count++;
    for (int form = 0; form < FORM_COUNT; form++) {
        const double miss = zones_predict(&fit->models[form], values) - values[width];
        misses->squares[form] += miss * miss;
    }
}

static void test_row(struct misses *misses, const struct fit *fit, const struct trace *trace,
                     int row)
{
    double values[MAX_AXIS_INPUTS + 1];
    trace_row(trace, row, values);
    add_miss(misses, fit, values, trace->width);
}

static double percent_of(const struct misses *misses, int form, double whole)
{
    return misses->count && whole > 0 ? 100 * sqrt(misses->squares[form] / misses->count) / whole
                                      : NAN;
}

/* Fills in each zone's points, mean and highest target. */
static void survey(struct split *split, const struct trace *trace, const uint8_t *zones,
                   double highest[ZONE_COUNT])
{
    const double low = trace->low[trace->width];
    double sums[ZONE_COUNT] = {};
    for (int row = 0; row < trace->rows; row++) {
        const double above = trace->columns[trace->width][row] - low;
        const int zone = zones[row];
        split->points[zone]++;
        sums[zone] += above;
        highest[zone] = above > highest[zone] ? above : highest[zone];
    }
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        split->means[zone] = split->points[zone] ? low + sums[zone] / split->points[zone] : NAN;
}

/* Knuth's selection sampling, in each zone. */
static void draw(bool *training, const uint8_t *zones, int rows, const int points[ZONE_COUNT],
                 uint64_t seed)
{
    struct random random = {seed};
    uint32_t left[ZONE_COUNT], tests[ZONE_COUNT];
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        left[zone] = points[zone];
        tests[zone] = (3 * left[zone] + 5) / 10;
    }
    for (int row = 0; row < rows; row++) {
        training[row] = random_below(&random, left[zones[row]]--) >= tests[zones[row]];
        tests[zones[row]] -= !training[row];
    }
}

static void score(struct split *split, const struct trace *trace, const bool *training,
                  const uint8_t *zones, const double highest[ZONE_COUNT])
{
    const double span = trace_span(trace, trace->width);
    struct misses by_zone[ZONE_COUNT] = {};
    for (int row = 0; row < trace->rows; row++)
        if (!training[row])
            test_row(&by_zone[zones[row]], &split->fit, trace, row);
    for (int form = 0; form < FORM_COUNT; form++) {
        struct misses all = {};
        for (int zone = 0; zone < ZONE_COUNT; zone++) {
            all.count += by_zone[zone].count;
            all.squares[form] += by_zone[zone].squares[form];
            split->scores[form].rmse_z[zone] = percent_of(&by_zone[zone], form, span);
            split->scores[form].rmse_z_star[zone] = percent_of(&by_zone[zone], form, highest[zone]);
        }
        split->scores[form].rmse_g = percent_of(&all, form, span);
    }
}

int validate_split(struct split *split, const struct plan *plan, const struct trace *trace,
                   const struct moments *moments, struct error *error)
{
    bool *training = calloc(trace->rows, sizeof *training);
    if (!training)
        return error_errno(error, "cannot split %s", trace->name);
    struct zoning *zoning = zoning_create(plan, moments, trace, nullptr, error);
    int result = -1;
    if (zoning) {
        struct moments learnt;
        double highest[ZONE_COUNT] = {};
        *split = (struct split){};
        survey(split, trace, zoning->zones, highest);
        draw(training, zoning->zones, trace->rows, split->points, plan->wishes.seed);
        fit_gather(&learnt, trace, training);
        if ((result = fit_models(&split->fit, zoning, &learnt, trace, training, error)) == 0)
            score(split, trace, training, zoning->zones, highest);
    }
    zoning_destroy(zoning);
    free(training);
    return result;
}

int validate_held_out(double rmse_g[FORM_COUNT], const struct plan *plan, const struct trace *trace,
                      struct error *error)
{
    bool *training = calloc(trace->rows, sizeof *training);
    if (!training)
        return error_errno(error, "cannot split %s", trace->name);
    struct misses misses = {};
    int result = 0;
    for (int fold = 0; trace->fold_count > 1 && fold < trace->fold_count && result == 0; fold++) {
        struct fit fit;
        for (int row = 0; row < trace->rows; row++)
            training[row] = trace->folds[row] != fold;
        result = fit_afresh(&fit, plan, trace, training, error);
        for (int row = 0; row < trace->rows && result == 0; row++)
            if (!training[row])
                test_row(&misses, &fit, trace, row);
    }
    for (int form = 0; form < FORM_COUNT; form++)
        rmse_g[form] = percent_of(&misses, form, trace_span(trace, trace->width));
    free(training);
    return result;
}

void validate_transfer(double rmse_g[FORM_COUNT], const struct fit *fit, const struct trace *trace,
                       const struct trace *like)
{
    struct misses misses = {};
    for (int row = 0; row < trace->rows; row++) {
        double values[MAX_AXIS_INPUTS + 1];
        trace_row(trace, row, values);
        for (int i = 0; like && i <= trace->width; i++) {
            const double span = trace_span(trace, i);
            const double share = span > 0 ? (values[i] - trace->low[i]) / span : 0;
            values[i] = like->low[i] + share * trace_span(like, i);
        }
        add_miss(&misses, fit, values, trace->width);
    }
    for (int form = 0; form < FORM_COUNT; form++)
        rmse_g[form] = percent_of(&misses, form, trace_span(like ? like : trace, trace->width));
}
