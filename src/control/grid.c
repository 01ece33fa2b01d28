#include "control/grid.h"

#include <math.h>
#include <stdlib.h>

static int falling(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

struct number_list grid_of(const struct number_list *allowed_w, struct cap_range range)
{
    struct number_list grid = {allowed_w->count ? allowed_w->count : DEFAULT_GRID_SIZE, {}};
    for (int i = 0; i < grid.count; i++) {
        const double cap_w =
            allowed_w->count ? allowed_w->values[i] : range.found_w * (10 - i) / 10;
        grid.values[i] = fmin(fmax(cap_w, range.floor_w), range.found_w);
    }
    qsort(grid.values, grid.count, sizeof *grid.values, falling);
    return grid;
}
