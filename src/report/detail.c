#include "report/detail.h"

#include "base/common.h"
#include "report/history.h"
#include "report/timeline.h"

#include <math.h>
#include <stdlib.h>

/* The nodes share these entries of each list, down to a least share. */
static constexpr double job_entries = 131072;
static constexpr double least_entries = 48;

struct detail detail_for(double node_count, int first_rank)
{
    const double entries = fmax(least_entries, job_entries / (first_rank == 0 ? 1 : node_count));
    return (struct detail){(int)fmin(entries, MAX_HISTORY_STEPS),
                           (int)fmin(entries / 8, MAX_CAP_CHANGES),
                           (int)fmin(entries, MAX_NODE_RANKS)};
}

int detail_pick(int i, int kept, int count)
{
    return kept > 1 ? i * (count - 1) / (kept - 1) : count - 1;
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct rank_time *)a)->rank - ((const struct rank_time *)b)->rank;
}

static int by_share(const void *a, const void *b)
{
    const struct rank_time *first = a, *second = b;
    return (first->mpi_share > second->mpi_share) - (first->mpi_share < second->mpi_share);
}

json_t *detail_of_ranks(struct rank_time *ranks, int count, int most)
{
    qsort(ranks, count, sizeof *ranks, count > most ? by_share : by_rank);
    const int kept = count > most ? most : count;
    json_t *numbers = json_array(), *percents = json_array();
    for (int i = 0; i < kept; i++) {
        const struct rank_time *picked = &ranks[detail_pick(i, kept, count)];
        json_array_append_new(numbers, json_integer(picked->rank));
        json_array_append_new(percents, json_rounded(100 * picked->mpi_share));
    }
    return json_pack("{so so}", "rank", numbers, "mpi_percent", percents);
}
