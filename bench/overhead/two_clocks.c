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

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    TIMED(PMPI_Send(buf, count, datatype, dest, tag, comm));
}

int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    TIMED(PMPI_Iprobe(source, tag, comm, flag, status));
}

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    TIMED(PMPI_Isend(buf, count, datatype, dest, tag, comm, request));
}
