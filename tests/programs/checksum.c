/* Mostly sleeps, keeps the caps changing, and prints a sum that any lost or altered message
 * changes.
 */
#include "pcap_mpi.h"

#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { STEPS = 60, STEP_US = 5000, STEPS_A_PAUSE = 10 };

int main(int argc, char **argv)
{
    int rank;
    uint64_t sum = 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 1; step <= STEPS; step++) {
        uint64_t mine = sum * UINT64_C(6364136223846793005) + (uint64_t)(step + rank);
        MPI_Allreduce(&mine, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
        sum ^= sum >> 29;
        (step % STEPS_A_PAUSE == STEPS_A_PAUSE / 2 ? pcap_mpi_pause : pcap_mpi_resume)();
        usleep(STEP_US);
    }
    MPI_Finalize();
    if (rank == 0)
        printf("%016" PRIx64 "\n", sum);
    return 0;
}
