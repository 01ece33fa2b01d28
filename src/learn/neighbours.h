/* Which points lie within a radius of another, for a block of points at a time. */
#pragma once

#include "model/vector.h"

enum { BLOCK_POINTS = 32, BAND = 8 };

/*
 * Coordinates are stored in bands of BAND dimensions, padded with zeros: the first band of every
 * block, then the second. Most blocks prove far in the first band, and the rest is never read.
 */
struct band {
    float of[BAND][BLOCK_POINTS];
};

struct points {
    int block_count, band_count;
    struct band *bands;
    float squared_radius;
};

/* Bit i tells of the block's i-th point, and is set only if it is also set in `wanted`. */
typedef uint32_t neighbour_finder(const struct points *points, const float *centre, int block,
                                  uint32_t wanted);
neighbour_finder VARIANTS(neighbours_in);
