#include "learn/space.h"

#include "base/bytes.h"
#include "base/random.h"

#include <math.h>
#include <stdlib.h>

/* The blocks first to end - 1. Its lower half is the next node, and its upper half follows that. */
struct subtree {
    int node, first, end;
};

static struct subtree half_of(struct subtree tree, bool upper)
{
    int middle = (tree.first + tree.end) / 2;
    return upper ? (struct subtree){tree.node + 2 * (middle - tree.first), middle, tree.end}
                 : (struct subtree){tree.node + 1, tree.first, middle};
}

static float *box_of(const struct space *space, struct subtree tree)
{
    return space->boxes + (size_t)tree.node * 2 * space->dimensions;
}

static void standardise(struct space *space, const struct dataset *dataset)
{
    int width = dataset->info.feature_count;
    double means[MAX_MODEL_FEATURES] = {}, scales[MAX_MODEL_FEATURES] = {};
    for (int row = 0; row < dataset->rows; row++)
        for (int i = 0; i < width; i++)
            means[i] += dataset_row(dataset, row)[i];
    for (int i = 0; i < width; i++)
        means[i] /= dataset->rows;
    for (int row = 0; row < dataset->rows; row++)
        for (int i = 0; i < width; i++)
            scales[i] += pow(dataset_row(dataset, row)[i] - means[i], 2);
    for (int i = 0; i < width; i++)
        scales[i] = scales[i] > 0 ? sqrt(dataset->rows / scales[i]) : 0;
    for (int row = 0; row < dataset->rows; row++)
        for (int i = 0; i < width; i++)
            space->coordinates[(size_t)row * space->dimensions + i] =
                (float)((dataset_row(dataset, row)[i] - means[i]) * scales[i]);
}

/* Moves the points first to end - 1 so that none before `middle` lies beyond one from there on. */
static void divide(struct space *space, int dimension, int first, int middle, int end)
{
    const float *axis = space->coordinates + dimension;
    const size_t stride = space->dimensions;
    int *rows = space->rows;
    struct random random = {middle};
    for (int last = end - 1; first < last;) {
        const int chosen = first + (int)random_below(&random, last - first + 1);
        const float pivot = axis[rows[chosen] * stride];
        int low = first, high = last;
        while (low <= high) {
            while (axis[rows[low] * stride] < pivot)
                low++;
            while (axis[rows[high] * stride] > pivot)
                high--;
            if (low <= high) {
                const int row = rows[low];
                rows[low++] = rows[high];
                rows[high--] = row;
            }
        }
        first = high < middle ? low : first;
        last = middle < low ? high : last;
    }
}

/* Finds the subtree's box, and returns the dimension in which its points vary most. */
static int survey(struct space *space, struct subtree tree, int first, int end)
{
    int width = space->dimensions, widest = 0;
    float *low = box_of(space, tree), *high = low + width;
    float sums[MAX_MODEL_FEATURES + BAND], squares[MAX_MODEL_FEATURES + BAND];
    const float *origin = space_point(space, first);
    for (int i = 0; i < width; i++) {
        low[i] = high[i] = origin[i];
        sums[i] = squares[i] = 0;
    }
    for (int point = first; point < end; point++) {
        const float *at = space_point(space, point);
        for (int i = 0; i < width; i++) {
            low[i] = at[i] < low[i] ? at[i] : low[i];
            high[i] = at[i] > high[i] ? at[i] : high[i];
        }
        for (int i = 0; i < width; i++) {
            sums[i] += at[i] - origin[i];
            squares[i] += (at[i] - origin[i]) * (at[i] - origin[i]);
        }
    }
    for (int i = 0; i < width; i++) {
        squares[i] -= sums[i] * sums[i] / (float)(end - first);
        widest = squares[i] > squares[widest] ? i : widest;
    }
    return widest;
}

static void build(struct space *space, struct subtree tree)
{
    int first = tree.first * BLOCK_POINTS,
        end = (int)fmin(tree.end * BLOCK_POINTS, space->point_count);
    const int widest = survey(space, tree, first, end);
    if (tree.end - tree.first > 1) {
        divide(space, widest, first, half_of(tree, true).first * BLOCK_POINTS, end);
        build(space, half_of(tree, false));
        build(space, half_of(tree, true));
        return;
    }
    for (int point = first; point < end; point++) {
        space->point_of_row[space->rows[point]] = point;
        for (int i = 0; i < space->dimensions; i++)
            space->points.bands[(size_t)(i / BAND) * space->points.block_count + tree.first]
                .of[i % BAND][point - first] = space_point(space, point)[i];
    }
}

struct space *space_create(const struct dataset *dataset, double radius)
{
    int rows = dataset->rows, blocks = (rows + BLOCK_POINTS - 1) / BLOCK_POINTS;
    int bands = (dataset->info.feature_count + BAND - 1) / BAND;
    size_t point_size = sizeof(float) * bands * BAND;
    struct space *space = malloc(sizeof *space);
    if (!space)
        return nullptr;
    *space = (struct space){
        {blocks, bands, bytes_allocate_zeroed(point_size * blocks * BLOCK_POINTS),
         (float)(radius * radius)},
        rows,
        bands * BAND,
        .coordinates = calloc(rows, point_size),
        .rows = calloc(rows, sizeof(int)),
        .point_of_row = calloc(rows, sizeof(int)),
        .boxes = calloc(blocks, 4 * point_size),
    };
    if (!space->points.bands || !space->coordinates || !space->rows || !space->point_of_row ||
        !space->boxes) {
        space_destroy(space);
        return nullptr;
    }
    standardise(space, dataset);
    for (int row = 0; row < rows; row++)
        space->rows[row] = row;
    build(space, (struct subtree){0, 0, blocks});
    return space;
}

void space_destroy(struct space *space)
{
    if (!space)
        return;
    free(space->points.bands);
    free(space->coordinates);
    free(space->rows);
    free(space->point_of_row);
    free(space->boxes);
    free(space);
}

struct visit {
    const struct space *space;
    int home;
    const float *home_box;
    space_filter *filter;
    space_visitor *visitor;
    void *context;
};

static bool may_touch(const struct space *space, const float *a, const float *b)
{
    static constexpr float rounding_margin = 0.999F;
    float sums[BAND] = {}, sum = 0;
    for (int first = 0, width = space->dimensions; first < width; first += BAND) {
        for (int i = 0; i < BAND; i++) {
            float above = a[first + i] - b[width + first + i],
                  below = b[first + i] - a[width + first + i];
            float gap = above > below ? above : below;
            sums[i] += gap * (gap + fabsf(gap)) / 2; /* its square, unless the boxes overlap */
        }
    }
    for (int i = 0; i < BAND; i++)
        sum += sums[i];
    return sum * rounding_margin <= space->points.squared_radius;
}

static bool descend(const struct visit *visit, struct subtree tree)
{
    if ((visit->filter && !visit->filter(visit->context, tree.first, tree.end)) ||
        !may_touch(visit->space, visit->home_box, box_of(visit->space, tree)))
        return true;
    if (tree.end - tree.first == 1)
        return visit->visitor(visit->context, tree.first);
    bool upper_first = visit->home >= half_of(tree, true).first;
    return descend(visit, half_of(tree, upper_first)) &&
           descend(visit, half_of(tree, !upper_first));
}

void space_visit(const struct space *space, int home, space_filter *filter, space_visitor *visitor,
                 void *context)
{
    struct subtree root = {0, 0, space->points.block_count}, leaf = root;
    while (leaf.end - leaf.first > 1)
        leaf = half_of(leaf, home >= half_of(leaf, true).first);
    descend(&(struct visit){space, home, box_of(space, leaf), filter, visitor, context}, root);
}
