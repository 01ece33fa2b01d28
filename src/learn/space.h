/* Standardised rows as points, in blocks of near ones: the leaves of a k-d tree. */
#pragma once

#include "learn/dataset.h"
#include "learn/neighbours.h"

struct space {
    struct points points;
    int point_count, dimensions; /* padded to whole bands */
    float *coordinates;          /* row after row */
    int *rows, *point_of_row;
    float *boxes; /* for each node of the tree, its low corner and then its high one */
};

/* Each feature gets mean 0 and variance 1; a constant one becomes 0. */
struct space *space_create(const struct dataset *dataset, double radius);
void space_destroy(struct space *space);

static inline const float *space_point(const struct space *space, int point)
{
    return space->coordinates + (size_t)space->rows[point] * space->dimensions;
}

/* A bit for each point of a block: the last block may not be full. */
static inline uint32_t space_members(const struct space *space, int block)
{
    int count = space->point_count - block * BLOCK_POINTS;
    return count >= BLOCK_POINTS ? UINT32_MAX : (1U << count) - 1;
}

/* Whether any of the blocks first to end - 1 is worth a visit. With null for a filter, all are. */
typedef bool space_filter(void *context, int first, int end);

/* Visits the blocks that may be within the radius of `home`, near ones first, while it says true.
 */
typedef bool space_visitor(void *context, int block);
void space_visit(const struct space *space, int home, space_filter *filter, space_visitor *visitor,
                 void *context);
