#include "learn/ranks.h"

#include "base/bytes.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS, DIGITS = 3 };

struct keyed_row {
    uint32_t key, row;
};

struct ranking {
    const struct dataset *dataset;
    struct ranks *ranks;
};

union float_bits {
    float value;
    uint32_t bits;
};

/* Keys are in the order of their values. Adding zero makes -0 the same as 0. */
static uint32_t key_of(float value)
{
    uint32_t bits = (union float_bits){value + 0.0F}.bits;
    return bits ^ (bits >> 31 ? UINT32_MAX : 1U << 31);
}

static float value_of(uint32_t key)
{
    return (union float_bits){.bits = key ^ (key >> 31 ? 1U << 31 : UINT32_MAX)}.value;
}

/* A radix sort, which returns whichever of the two arrays holds the result. */
static struct keyed_row *sort(struct keyed_row *from, struct keyed_row *to, int count)
{
    int starts[DIGITS][DIGIT_VALUES] = {};
    for (int i = 0; i < count; i++)
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit][(from[i].key >> digit * DIGIT_BITS) % DIGIT_VALUES]++;
    for (int digit = 0; digit < DIGITS; digit++) {
        int *start = starts[digit];
        for (int value = 0, below = 0; value < DIGIT_VALUES; value++) {
            below += start[value];
            start[value] = below - start[value];
        }
        for (int i = 0; i < count; i++)
            to[start[(from[i].key >> digit * DIGIT_BITS) % DIGIT_VALUES]++] = from[i];
        struct keyed_row *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

static void assign_ranks(struct ranks *ranks, int feature, const struct keyed_row *sorted)
{
    struct lanes *block = ranks->blocks + (size_t)(feature / LANES) * ranks->rows;
    struct rank_span *spans = ranks->spans + feature * ranks->spans_per_feature;
    uint64_t distinct = 1;
    for (int i = 1; i < ranks->rows; i++)
        distinct += sorted[i].key != sorted[i - 1].key;
    /* Ranks for each distinct value, in units of 2^-32. */
    uint64_t step = distinct > MAX_RANK ? ((uint64_t)MAX_RANK << 32) / distinct : UINT64_C(1) << 32;
    uint64_t position = 0;
    int rank = -1;
    for (int i = 0; i < ranks->rows; i++) {
        position += i > 0 && sorted[i].key != sorted[i - 1].key ? step : 0;
        if ((int)(position >> 32) > rank)
            spans[++rank].least = value_of(sorted[i].key);
        spans[rank].greatest = value_of(sorted[i].key);
        block[sorted[i].row].of[feature % LANES] = rank;
    }
    ranks->highest[feature] = rank;
}

static int rank_block(void *context, int block, [[maybe_unused]] int thread, struct error *error)
{
    const struct ranking *ranking = context;
    struct ranks *ranks = ranking->ranks;
    size_t rows = ranks->rows, stride = rows | 8;
    int first = block * LANES;
    int width = ranks->feature_count - first < LANES ? ranks->feature_count - first : LANES;
    struct keyed_row *columns = bytes_allocate((width + 1) * stride * sizeof *columns);
    if (!columns)
        return error_errno(error, "cannot sort the features");
    for (uint32_t row = 0; row < rows; row++) {
        const float *features = dataset_row(ranking->dataset, (int)row) + first;
        for (int lane = 0; lane < width; lane++)
            columns[lane * stride + row] = (struct keyed_row){key_of(features[lane]), row};
    }
    memset(ranks->blocks + block * rows, 0, rows * sizeof *ranks->blocks);
    for (int lane = 0; lane < width; lane++)
        assign_ranks(ranks, first + lane,
                     sort(columns + lane * stride, columns + width * stride, ranks->rows));
    free(columns);
    return 0;
}

struct ranks *ranks_create(const struct dataset *dataset, int threads, struct error *error)
{
    struct ranks *ranks = calloc(1, sizeof *ranks);
    if (ranks) {
        ranks->rows = dataset->rows;
        ranks->feature_count = dataset->info.feature_count;
        ranks->block_count = (ranks->feature_count + LANES - 1) / LANES;
        ranks->spans_per_feature = ranks->rows <= MAX_RANK ? ranks->rows : MAX_RANK + 1;
        ranks->blocks = bytes_allocate(sizeof *ranks->blocks * ranks->block_count * ranks->rows);
        ranks->spans =
            bytes_allocate(sizeof *ranks->spans * ranks->spans_per_feature * ranks->feature_count);
    }
    if (!ranks || !ranks->blocks || !ranks->spans)
        error_errno(error, "cannot sort the features");
    else if (parallel_run(ranks->block_count, threads, rank_block,
                          &(struct ranking){dataset, ranks}, error) == 0)
        return ranks;
    ranks_destroy(ranks);
    return nullptr;
}

void ranks_destroy(struct ranks *ranks)
{
    if (!ranks)
        return;
    free(ranks->blocks);
    free(ranks->spans);
    free(ranks);
}

float ranks_threshold(const struct ranks *ranks, int feature, int lower, int upper)
{
    const struct rank_span *spans = ranks->spans + feature * ranks->spans_per_feature;
    float middle = spans[lower].greatest / 2 + spans[upper].least / 2;
    return middle >= spans[lower].greatest && middle < spans[upper].least ? middle
                                                                          : spans[lower].greatest;
}
