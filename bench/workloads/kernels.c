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
enum { HALO_WIDTH = 1 << 14, HALO_ROWS = 16, HALO_SWEEPS = 20, STEPS_IN_A_PHASE = 250 };

static int rank, ranks;
static double *stream_a, *stream_b;

/* A virtual machine's first touch of memory may cost as much as a hundred steps, or nearly none. */
static void fill_streams(void)
{
    stream_a = malloc(STREAM_LENGTH * sizeof *stream_a);
    stream_b = malloc(STREAM_LENGTH * sizeof *stream_b);
    if (!stream_a || !stream_b)
        abort();
    for (int i = 0; i < STREAM_LENGTH; i++) {
        stream_a[i] = 2;
        stream_b[i] = 0.5;
    }
}

/*
 * Each step returns 1 if its arithmetic came out right.
 *
 * The running sum limits what one rank draws from memory. A socketful of ranks is still bound by
 * that, but two are not: they would fill the link of a chiplet whenever they happened to share one.
 */
static double memory_step(void)
{
    double sum = 0;
    for (int i = 0; i < STREAM_LENGTH; i++)
        sum += stream_a[i] * stream_b[i];
    return sum / STREAM_LENGTH;
}

static double converge(int rounds)
{
    volatile double start = 0;
    double value = start;
    for (int i = 0; i < rounds; i++)
        value = 0.5 * value + 0.5;
    return value;
}

static double compute_step(void)
{
    return converge(COMPUTE_ROUNDS);
}

/* The lower half of the ranks has twice the work, so the others wait half of the time. */
static double imbalanced_step(void)
{
    return converge(2 * rank < ranks ? COMPUTE_ROUNDS : COMPUTE_ROUNDS / 2);
}

/* Memory-bound and compute-bound by turns. */
static double phased_step(void)
{
    static long step;
    return step++ / STEPS_IN_A_PHASE % 2 ? compute_step() : memory_step();
}

/* A stencil on a ring of slabs. Each sweep adds one to every cell, if the halos have arrived. */
static double halo_step(void)
{
    static double grids[2][HALO_ROWS + 2][HALO_WIDTH];
    static long sweeps;
    const int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
    for (int i = 0; i < HALO_SWEEPS; i++, sweeps++) {
        double (*old)[HALO_WIDTH] = grids[sweeps % 2], (*next)[HALO_WIDTH] = grids[1 - sweeps % 2];
        MPI_Sendrecv(old[1], HALO_WIDTH, MPI_DOUBLE, above, 0, old[HALO_ROWS + 1], HALO_WIDTH,
                     MPI_DOUBLE, below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Sendrecv(old[HALO_ROWS], HALO_WIDTH, MPI_DOUBLE, below, 1, old[0], HALO_WIDTH,
                     MPI_DOUBLE, above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int row = 1; row <= HALO_ROWS; row++)
            for (int column = 0; column < HALO_WIDTH; column++)
                next[row][column] = (old[row - 1][column] + old[row + 1][column]) / 2 + 1;
    }
    return grids[sweeps % 2][1][0] == sweeps && grids[sweeps % 2][HALO_ROWS][0] == sweeps;
}

static const struct kernel {
    const char *name;
    double (*step)(void);
} kernels[] = {{"memory", memory_step},         {"compute", compute_step}, {"halo", halo_step},
               {"imbalanced", imbalanced_step}, {"phased", phased_step},   {0}};

static bool run_phase(const char *phase)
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
    /* Before MPI starts, so that it counts in neither the time nor the energy. */
    for (int i = 1; i < argc && !stream_a; i++)
        if (strstr(argv[i], "memory") || strstr(argv[i], "phased"))
            fill_streams();
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool right = true;
    for (int i = 1; i < argc && right; i++)
        right = run_phase(argv[i]);
    if (rank == 0)
        printf("verification: %s\n", right ? "passed" : "FAILED");
    MPI_Finalize();
    return !right;
}
