#include "learn/curves.h"

#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A time of exactly the budget must not exceed it through rounding. */
static constexpr double rounding = 1e-9;

static bool is_cap(const char *target)
{
    size_t length = strlen(target), suffix = strlen("cap_w");
    return length >= suffix && table_name_after(target + length - suffix, "cap_w");
}

int curves_find(struct curves *curves, const struct table *table, const char *target,
                struct error *error)
{
    curves->count = 0;
    int found = table_find(table, "label_found_cap_w");
    if (found < 0 || !is_cap(target))
        return 0;
    if (!(curves->found_w = table_numbers(table, found, error)))
        return -1;
    for (int time = 0; time < table_columns(table); time++) {
        const char *percent = table_name_after(table_name(table, time), "label_time_");
        if (!percent)
            continue;
        char *end;
        double share = strtod(percent, &end) / 100;
        if (!(share > 0) || *end)
            continue;
        if (curves->count == MAX_CURVE_POINTS)
            return error_set(error, "%s: a curve has more than %d caps", table_path(table),
                             MAX_CURVE_POINTS);
        struct curve_point *point = &curves->points[curves->count++];
        int power = table_require(table, path_format("label_power_%s", percent).text, error);
        point->share = share;
        if (power < 0 || !(point->time = table_numbers(table, time, error)) ||
            !(point->power = table_numbers(table, power, error)))
            return -1;
    }
    return 0;
}

bool curves_cost(const struct curves *curves, int table_row, double cap_w, double budget,
                 struct cost *cost)
{
    double least_energy = 1; /* no cap at all is always within the budget */
    double nearest = INFINITY, share = 0, time = 0, energy = 0;
    for (int i = 0; i < curves->count; i++) {
        const struct curve_point *point = &curves->points[i];
        double its_time = point->time[table_row], its_energy = its_time * point->power[table_row];
        double distance = fabs(point->share * curves->found_w[table_row] - cap_w);
        if (!(its_energy > 0))
            continue;
        if (its_time <= 1 + budget + rounding)
            least_energy = fmin(least_energy, its_energy);
        if (distance < nearest || (distance == nearest && point->share > share)) {
            nearest = distance;
            share = point->share;
            time = its_time;
            energy = its_energy;
        }
    }
    *cost = (struct cost){1 - energy, fmax(energy / least_energy - 1, 0),
                          time > 1 + budget + rounding ? time - 1 - budget : 0};
    return isfinite(nearest);
}
