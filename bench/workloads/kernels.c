/*
 * Small MPI kernels of known character: kernels NAME:STEPS...
 * Each step ends in an allreduce. Rank 0 prints each phase's time, and a verdict on the results.
 */
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STREAM_LENGTH = 6 << 20, COMPUTE_ROUNDS = 2000000 };

static double *stream_a, *stream_b;

/* Each step returns 1 if its arithmetic came out right. */
static double memory_step(void)
{
    if (!stream_a) {
        stream_a = calloc(STREAM_LENGTH, sizeof *stream_a);
        stream_b = malloc(STREAM_LENGTH * sizeof *stream_b);
        if (!stream_a || !stream_b)
            abort();
        for (int i = 0; i < STREAM_LENGTH; i++)
            stream_b[i] = 1;
    }
    const double before = stream_a[STREAM_LENGTH - 1];
    for (int i = 0; i < STREAM_LENGTH; i++)
        stream_a[i] += 2 * stream_b[i];
    return stream_a[STREAM_LENGTH - 1] - before - 1;
}

static double compute_step(void)
{
    volatile double start = 0;
    double value = start;
    for (int i = 0; i < COMPUTE_ROUNDS; i++)
        value = 0.5 * value + 0.5;
    return value;
}

static const struct kernel {
    const char *name;
    double (*step)(void);
} kernels[] = {{"memory", memory_step}, {"compute", compute_step}, {0}};

static bool run_phase(const char *phase, int rank, int ranks)
{
    char name[16];
    long steps;
    const struct kernel *kernel = kernels;
    bool readable = sscanf(phase, "%15[a-z]:%ld", name, &steps) == 2;
    while (readable && kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    if (!readable || !kernel->name) {
        if (rank == 0)
            fprintf(stderr, "kernels: '%s' is not NAME:STEPS\n", phase);
        return false;
    }

    bool right = true;
    const double began = MPI_Wtime();
    for (long step = 0; step < steps; step++) {
        double mine = kernel->step(), all;
        MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        right = right && all == ranks;
    }
    if (rank == 0)
        printf("%s: %ld steps in %.4f s\n", name, steps, MPI_Wtime() - began);
    return right;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool right = true;
    for (int i = 1; i < argc && right; i++)
        right = run_phase(argv[i], rank, ranks);
    if (rank == 0)
        printf("verification: %s\n", right ? "passed" : "FAILED");
    MPI_Finalize();
    return !right;
}
