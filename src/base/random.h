/* Seeded random numbers (SplitMix64): a seed gives the same sequence on every machine. */
#pragma once

#include <math.h>
#include <stdint.h>

/* Start one as `(struct random){seed}`. */
struct random {
    uint64_t state;
};

static inline uint64_t random_bits(struct random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* A whole number from 0 to bound - 1. */
static inline uint32_t random_below(struct random *random, uint32_t bound)
{
    return (uint32_t)((random_bits(random) >> 32) * bound >> 32);
}

/* Uniform in [low, high). */
static inline double random_between(struct random *random, double low, double high)
{
    return low + (high - low) * 0x1p-53 * (double)(random_bits(random) >> 11);
}

/* Normal, with mean 0 and deviation 1. */
static inline double random_normal(struct random *random)
{
    double radius = sqrt(-2 * log(1 - random_between(random, 0, 1)));
    return radius * cos(random_between(random, 0, 2 * M_PI));
}
