#include "sampler/rank_sample.h"

#include <math.h>

/* The members in the order of a golden-ratio walk, which falls in step with no grid of ranks. */
static int next_member(const struct sampler_start *start, uint32_t team, int size, int step,
                       const bool taken[])
{
    const double golden = 0.6180339887498949;
    int wanted = (int)(fmod((step + 1) * golden, 1) * size);
    int first_free = -1;
    for (int rank = 0, member = 0; rank < start->rank_count; rank++) {
        if (start->ranks[rank].sockets != team)
            continue;
        if (!taken[rank] && member >= wanted)
            return rank;
        if (!taken[rank] && first_free < 0)
            first_free = rank;
        member++;
    }
    return first_free;
}

void rank_sample_order(const struct sampler_start *start, int order[MAX_NODE_RANKS])
{
    int sizes[MAX_TEAMS] = {};
    bool taken[MAX_NODE_RANKS] = {};
    for (int rank = 0; rank < start->rank_count; rank++)
        sizes[start->ranks[rank].sockets]++;
    for (int step = 0, placed = 0; placed < start->rank_count; step++) {
        for (int team = 0; team < MAX_TEAMS; team++) {
            if (step < sizes[team]) {
                order[placed] = next_member(start, team, sizes[team], step, taken);
                taken[order[placed++]] = true;
            }
        }
    }
}
