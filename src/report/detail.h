/* How much of its run each node tells, so that the reports of large jobs stay small. */
#pragma once

#include "report/json.h"

/* The most that a node lists. */
struct detail {
    int steps, cap_changes; /* for each socket */
    int ranks;
};

/* The node with rank 0 tells all, however large the job is. */
struct detail detail_for(double node_count, int first_rank);

/* The index of the `i`th of `kept` items, spread evenly over `count` from the first to the last. */
int detail_pick(int i, int kept, int count);

struct rank_time {
    int rank;
    double mpi_share;
};

/*
 * The ranks' time in MPI, as in the report. Of more than `most`, it keeps evenly spaced quantiles,
 * with the ranks that wait least and most. Reorders `ranks`.
 */
json_t *detail_of_ranks(struct rank_time *ranks, int count, int most);
