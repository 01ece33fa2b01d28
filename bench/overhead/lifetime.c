/*
 * lifetime SECONDS: stays in MPI for that long, nearly asleep. Rank 0 prints the milliseconds that
 * MPI_Init and MPI_Finalize took it; the last rank, the kilobytes that it had resident.
 */
#include "base/clock.h"
#include "base/file.h"

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank, ranks, found;
    const double launched = clock_now();
    MPI_Init(&argc, &argv);
    const double started = clock_now();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Barrier(MPI_COMM_WORLD);
    const double until = started + (argc > 1 ? atof(argv[1]) : 0);
    while (clock_now() < until) {
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        clock_sleep(fmin(until - clock_now(), 0.1));
    }

    char memory[2048];
    if (rank == ranks - 1 && file_read_text("/proc/self/smaps_rollup", memory, sizeof memory) == 0)
        printf("resident %ld\n", atol(strstr(memory, "Rss:") + strlen("Rss:")));
    MPI_Barrier(MPI_COMM_WORLD);
    const double ending = clock_now();
    MPI_Finalize();
    if (rank == 0)
        printf("milliseconds %.3f\n", 1e3 * (started - launched + clock_now() - ending));
    return 0;
}
