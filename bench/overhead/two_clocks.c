/* The simplest profiler, as a yardstick: it reads the clock before and after each call. */
#include <mpi.h>
#include <time.h>

long nanoseconds_in_mpi;

#define TIMED(call)                                                                                \
    struct timespec before, after;                                                                 \
    clock_gettime(CLOCK_MONOTONIC, &before);                                                       \
    int result = call;                                                                             \
    clock_gettime(CLOCK_MONOTONIC, &after);                                                        \
    nanoseconds_in_mpi +=                                                                          \
        (after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec;              \
    return result

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    TIMED(PMPI_Send(buffer, count, type, to, tag, comm));
}

int MPI_Iprobe(int from, int tag, MPI_Comm comm, int *found, MPI_Status *status)
{
    TIMED(PMPI_Iprobe(from, tag, comm, found, status));
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIMED(PMPI_Isend(buffer, count, type, to, tag, comm, request));
}
