#include "learn/split.h"

enum { WEIGHT_BITS = 6, CUTS_AT_ONCE = 4 };
enum { FEW_BINS = 64, FEW_BINS_WEIGHT = 256, ROWS_AT_ONCE = 64 };

static_assert(LIGHT_WEIGHT < 1 << WEIGHT_BITS, "a light node's weight fits under its residual");

struct best {
    floats gain;
    ints cut;
};

static INLINED ints widen(const uint16_t *ranks)
{
    ints wide;
    for (int lane = 0; lane < WIDTH; lane++)
        wide[lane] = ranks[lane];
    return wide;
}

/* As the residuals add up to 0, the gain is in proportion to the fall in squared error. */
static INLINED void consider(struct best *best, ints cut, ints left_residual, ints left_weight,
                             float weight)
{
    floats residual = __builtin_convertvector(left_residual, floats);
    floats left = __builtin_convertvector(left_weight, floats);
    floats gain = residual * residual / (left * (weight - left) + 0x1p-20F);
    ints better = gain > best->gain;
    best->cut = (cut & better) | (best->cut & ~better);
    best->gain = (floats)(((ints)gain & better) | ((ints)best->gain & ~better));
}

static INLINED void keep(struct cuts *cuts, int first, struct best best)
{
    *(floats *)&cuts->gain[first] = best.gain;
    *(ints *)&cuts->cut[first] = best.cut;
}

/* Comparing every row with every other is quicker than sorting so few. */
static struct best try_every_cut(const struct split_node *node, const struct split_block *block,
                                 int first)
{
    alignas(64) ints ranks[LIGHT_WEIGHT + CUTS_AT_ONCE];
    int32_t packed[LIGHT_WEIGHT];
    int count = node->count;
    for (int i = 0; i < count; i++) {
        ranks[i] = widen(&block->ranks[block->rows[i]].of[first]);
        packed[i] = node->tallies[i].residual * (1 << WEIGHT_BITS) + node->tallies[i].weight;
    }
    for (int k = 0; k < CUTS_AT_ONCE - 1; k++)
        ranks[count + k] = (ints){};
    struct best best = {};
    for (int i = 0; i < count; i += CUTS_AT_ONCE) {
        ints right[CUTS_AT_ONCE] = {};
        for (int j = 0; j < count; j++)
            for (int k = 0; k < CUTS_AT_ONCE; k++)
                right[k] += (ranks[j] > ranks[i + k]) & packed[j];
        /* The gain is the same whichever side is called left. */
        for (int k = 0; k < CUTS_AT_ONCE; k++)
            consider(&best, ranks[i + k], right[k] >> WEIGHT_BITS,
                     right[k] & ((1 << WEIGHT_BITS) - 1), (float)node->weight);
    }
    return best;
}

/* A vector's even lanes lie before its odd ones, so that shifts alone unpack their tallies. */
static INLINED int slot_of(int lane)
{
    return lane / WIDTH * WIDTH + lane % 2 * (WIDTH / 2) + lane % WIDTH / 2;
}

/* A rank's bin is (rank - below) * scale / 2^16. */
struct binning {
    int32_t below[LANES], scale[LANES];
};

static void fill_bins(const struct split_node *node, const struct split_block *block,
                      const struct binning *binning, struct histogram *histogram)
{
    for (int start = 0; start < node->count; start += ROWS_AT_ONCE) {
        alignas(64) int32_t offsets[ROWS_AT_ONCE][LANES];
        int count = node->count - start < ROWS_AT_ONCE ? node->count - start : ROWS_AT_ONCE;
        for (int i = 0; i < count; i++) {
            const struct lanes *row = &block->ranks[block->rows[start + i]];
            for (int first = 0; first < LANES; first += WIDTH) {
                ints above = widen(&row->of[first]) - *(const ints *)&binning->below[first];
                ints bins = above * *(const ints *)&binning->scale[first] >> 16;
                *(ints *)&offsets[i][first] = bins * LANES;
            }
        }
        for (int i = 0; i < count; i++) {
            if (start + ROWS_AT_ONCE + i < node->count)
                __builtin_prefetch(&block->ranks[block->rows[start + ROWS_AT_ONCE + i]]);
            struct tally tally = node->tallies[start + i];
            uint64_t packed = (uint64_t)tally.residual << 32 | (uint32_t)tally.weight;
            for (int lane = 0; lane < LANES; lane++)
                (histogram->bins + slot_of(lane))[(uint32_t)offsets[i][lane]] += packed;
        }
    }
}

/* The cuts that it returns are bins. */
static struct best drain_bins(struct histogram *histogram, int bin_count, int first, float weight)
{
    struct best best = {};
    longs even = {}, odd = {};
    for (int bin = 0; bin < bin_count; bin++) {
        longs *tallies = (longs *)&histogram->bins[bin * LANES + first];
        even += tallies[0];
        odd += tallies[1];
        tallies[0] = tallies[1] = (longs){};
        consider(&best, (ints){} + bin, (ints)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX)),
                 (ints)((even & UINT32_MAX) | odd << 32), weight);
    }
    return best;
}

/* The bins span only the ranks that the node can hold, so they grow finer with every cut. */
static void try_bins(const struct split_node *node, const struct split_block *block,
                     struct histogram *histogram, struct cuts *cuts)
{
    int bin_count = node->weight <= FEW_BINS_WEIGHT ? FEW_BINS : BINS;
    struct binning binning;
    for (int lane = 0; lane < LANES; lane++) {
        binning.below[lane] = block->low.of[lane] - 1;
        int span = block->high.of[lane] - binning.below[lane];
        binning.scale[lane] =
            (int)(((bin_count << 16) - 1.0) / (span < bin_count ? bin_count : span));
    }
    fill_bins(node, block, &binning, histogram);
    for (int first = 0; first < LANES; first += WIDTH)
        keep(cuts, first, drain_bins(histogram, bin_count, first, (float)node->weight));
    /* From a bin to the highest rank in it. */
    for (int lane = 0; lane < LANES; lane++)
        cuts->cut[lane] = binning.below[lane] +
                          (int)((((cuts->cut[lane] + 1) << 16) - 1.0) / binning.scale[lane]);
}

void VARIANT(split_find)(const struct split_node *node, const struct split_block *block,
                         struct histogram *histogram, struct cuts *cuts)
{
    if (node->weight > LIGHT_WEIGHT)
        try_bins(node, block, histogram, cuts);
    else
        for (int first = 0; first < LANES; first += WIDTH)
            keep(cuts, first, try_every_cut(node, block, first));
}
