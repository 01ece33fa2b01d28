/* The boundary between the preloaded library and the runtime that a leader's helper thread loads.
 */
#pragma once

#include "base/cpus.h"
#include "base/file.h"
#include "board/board.h"

enum { JOB_NAME_SIZE = 80 };

struct node_rank {
    int32_t pid;
    int32_t world_rank;
    struct cpus binding;
};

/* Gathered on the application's thread, inside MPI_Init. It is never freed. */
struct launch {
    char job[JOB_NAME_SIZE]; /* the same on all nodes, and fit for a file name */
    int world_size;
    int rank_count;
    int leader;     /* an index into ranks */
    int first_rank; /* in the world. The node with rank 0 tells the user what befalls all nodes. */
    const struct node_rank *ranks; /* in the order of the board's seats */
    struct board *board;
    char **environment;
    struct path directory; /* the working directory */
    struct timespec started;
    int ranks_done; /* turns readable when all the node's ranks are in MPI_Finalize */
};

/* Whether every rank of the job is on this node's board. */
static inline bool launch_has_whole_job(const struct launch *launch)
{
    return launch->rank_count == launch->world_size;
}

struct run;

struct runtime {
    /* Steers the node until its ranks are done, restores the caps, and reports. May give null. */
    struct run *(*run)(const struct launch *launch);

    /* Does what had to wait for the end of MPI_Finalize, and frees the run. */
    void (*conclude)(struct run *run);
};

#define RUNTIME_FILE "runtime.so"
#define RUNTIME_SYMBOL "pcap_mpi_runtime"
