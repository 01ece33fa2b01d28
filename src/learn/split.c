#include "learn/split.h"

#include "model/vectorised.h"

enum { WEIGHT_BITS = 6, FEW_BINS = 64, FEW_BINS_WEIGHT = 256, PREFETCH_ROWS = 16 };

_Static_assert(LIGHT_WEIGHT < 1 << WEIGHT_BITS, "a light node's weight fits under its residual");

/* As the residuals add up to 0, this is in proportion to the fall in squared error. */
static INLINED void consider(struct cuts *best, int lane, int32_t cut, int32_t left_residual,
                             int32_t left_weight, float weight)
{
    float residual = (float)left_residual, left = (float)left_weight;
    float gain = residual * residual / (left * (weight - left) + 0x1p-20F);
    best->cut[lane] = gain > best->gain[lane] ? cut : best->cut[lane];
    best->gain[lane] = gain > best->gain[lane] ? gain : best->gain[lane];
}

/* Comparing every row with every other is quicker than sorting so few. */
VECTORISED static void try_every_cut(const struct split_node *node, const struct split_block *block,
                                     struct cuts *cuts)
{
    _Alignas(64) int32_t ranks[LIGHT_WEIGHT + 1][LANES];
    int32_t packed[LIGHT_WEIGHT];
    int count = node->count;
    for (int i = 0; i < count; i++) {
        const struct lanes *row = &block->ranks[block->rows[i]];
        packed[i] = node->tallies[i].residual * (1 << WEIGHT_BITS) + node->tallies[i].weight;
#pragma omp simd simdlen(LANES)
        for (int lane = 0; lane < LANES; lane++)
            ranks[i][lane] = ranks[i + 1][lane] = row->of[lane];
    }
    struct cuts best = {0};
    for (int i = 0; i < count; i += 2) {
        int32_t left[2][LANES] = {0};
        for (int j = 0; j < count; j++) {
            int32_t tally = packed[j];
#pragma omp simd simdlen(LANES)
            for (int lane = 0; lane < LANES; lane++) {
                left[0][lane] += ranks[j][lane] <= ranks[i][lane] ? tally : 0;
                left[1][lane] += ranks[j][lane] <= ranks[i + 1][lane] ? tally : 0;
            }
        }
        for (int k = 0; k < 2; k++)
#pragma omp simd simdlen(LANES)
            for (int lane = 0; lane < LANES; lane++)
                consider(&best, lane, ranks[i + k][lane], left[k][lane] >> WEIGHT_BITS,
                         left[k][lane] & ((1 << WEIGHT_BITS) - 1), (float)node->weight);
    }
    *cuts = best;
}

/* The bins span only the ranks that the node can hold, so they grow finer with every cut. */
VECTORISED static void try_bins(const struct split_node *node, const struct split_block *block,
                                struct histogram *histogram, struct cuts *cuts)
{
    int bin_count = node->weight <= FEW_BINS_WEIGHT ? FEW_BINS : BINS;
    struct lanes low = block->low, scale; /* in units of 2^-16 bins a rank */
    for (int lane = 0; lane < LANES; lane++) {
        int span = block->high.of[lane] - low.of[lane] + 1;
        scale.of[lane] = span < bin_count ? UINT16_MAX : ((bin_count << 16) - 1) / span;
    }
    const struct lanes *ranks = block->ranks;
    const int *rows = block->rows;
    const struct tally *tallies = node->tallies;
    for (int i = 0, count = node->count; i < count; i++) {
        __builtin_prefetch(&ranks[rows[i + PREFETCH_ROWS < count ? i + PREFETCH_ROWS : i]]);
        uint64_t tally = (uint64_t)tallies[i].residual << 32 | (uint32_t)tallies[i].weight;
        const struct lanes *row = &ranks[rows[i]];
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t bin = (uint32_t)(row->of[lane] - low.of[lane] + 1) * scale.of[lane] >> 16;
            histogram->bins[bin][lane] += tally;
        }
    }

    struct cuts best = {0};
    int32_t residual[LANES] = {0}, weight[LANES] = {0};
    for (int bin = 0; bin < bin_count; bin++) {
#pragma omp simd simdlen(LANES)
        for (int lane = 0; lane < LANES; lane++) {
            residual[lane] += (int32_t)(histogram->bins[bin][lane] >> 32);
            weight[lane] += (int32_t)histogram->bins[bin][lane];
            histogram->bins[bin][lane] = 0;
            consider(&best, lane, bin, residual[lane], weight[lane], (float)node->weight);
        }
    }
    /* From a bin to the highest rank in it. */
    for (int lane = 0; lane < LANES; lane++)
        best.cut[lane] = low.of[lane] - 1 + (((best.cut[lane] + 1) << 16) - 1) / scale.of[lane];
    *cuts = best;
}

void split_find(const struct split_node *node, const struct split_block *block,
                struct histogram *histogram, struct cuts *cuts)
{
    if (node->weight <= LIGHT_WEIGHT)
        try_every_cut(node, block, cuts);
    else
        try_bins(node, block, histogram, cuts);
}
