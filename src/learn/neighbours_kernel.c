#include "learn/neighbours.h"

#include <stddef.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { VECTORS = BLOCK_POINTS / WIDTH };

/* A bit for each lane that is at most the limit. Portable vectors have no way to say this. */
static INLINED uint32_t lanes_within(floats distances, float limit)
{
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(distances, _mm512_set1_ps(limit), _CMP_LE_OQ);
#elif defined(__AVX2__)
    return _mm256_movemask_ps((__m256)(distances <= limit));
#else
    uint32_t mask = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        mask |= (uint32_t)(distances[lane] <= limit) << lane;
    return mask;
#endif
}

uint32_t VARIANT(neighbours_in)(const struct points *points, const float *centre, int block,
                                uint32_t wanted)
{
    floats distances[VECTORS] = {};
    for (int b = 0; b < points->band_count && wanted; b++, centre += BAND) {
        const struct band *band = &points->bands[(size_t)b * points->block_count + block];
#pragma GCC unroll 8
        for (int d = 0; d < BAND; d++) {
            for (int v = 0; v < VECTORS; v++) {
                floats difference = ((const floats *)band->of[d])[v] - centre[d];
                distances[v] += difference * difference;
            }
        }
        uint32_t near = 0;
        for (int v = 0; v < VECTORS; v++)
            near |= lanes_within(distances[v], points->squared_radius) << v * WIDTH;
        wanted &= near;
    }
    return wanted;
}
