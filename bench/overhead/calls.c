/*
 * calls COUNT THREADS: prints the nanoseconds of CPU time that whatever is preloaded adds to one
 * call of each class. It calls through the wrappers and around them by turns, so drift cancels.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CLASSES = 3, ROUNDS = 20, MAX_THREADS = 64 };

static long count;
static void *wrapped[CLASSES], *direct[CLASSES];

static double cpu_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* The cheapest call of each class, since a slow one would hide what is added. */
static double time_loop(int kind, void *function)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int word = 0;
    const double began = cpu_ns();
    for (long i = 0; kind == 0 && i < count / ROUNDS; i++)
        ((typeof(&MPI_Send))function)(&word, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    for (long i = 0; kind == 1 && i < count / ROUNDS; i++)
        ((typeof(&MPI_Iprobe))function)(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &word, MPI_STATUS_IGNORE);
    for (long i = 0; kind == 2 && i < count / ROUNDS; i++)
        ((typeof(&MPI_Isend))function)(&word, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD,
                                       &request);
    return cpu_ns() - began;
}

static void *measure(void *results)
{
    double *added = results;
    for (int kind = 0; kind < CLASSES; kind++)
        for (int round = 0; round < ROUNDS; round++)
            added[kind] +=
                (time_loop(kind, wrapped[kind]) - time_loop(kind, direct[kind])) / (double)count;
    return nullptr;
}

int main(int argc, char **argv)
{
    static const char *const names[CLASSES] = {"PMPI_Send", "PMPI_Iprobe", "PMPI_Isend"};
    static double added[MAX_THREADS][CLASSES];
    const int threads = argc == 3 ? atoi(argv[2]) : 0;
    if (threads < 1 || threads > MAX_THREADS)
        return 2;
    count = atol(argv[1]);
    int provided;
    MPI_Init_thread(&argc, &argv, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    Dl_info library;
    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_version"), &library);
    for (int kind = 0; kind < CLASSES; kind++) {
        wrapped[kind] = dlsym(RTLD_DEFAULT, names[kind] + 1);
        direct[kind] = dlsym(dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD), names[kind]);
    }

    pthread_t team[MAX_THREADS];
    for (int t = 1; t < threads; t++)
        pthread_create(&team[t], nullptr, measure, added[t]);
    measure(added[0]);
    for (int t = 1; t < threads; t++)
        pthread_join(team[t], nullptr);
    printf("added %.1f %.1f %.1f\n", added[0][0], added[0][1], added[0][2]);
    MPI_Finalize();
    return 0;
}
