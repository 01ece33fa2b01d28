/* Another PMPI tool, as users would preload beside ours. Each rank prints its count of barriers. */
#include <mpi.h>
#include <stdio.h>

static int started, barriers;

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    started++;
    return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Barrier(MPI_Comm communicator)
{
    barriers++;
    return PMPI_Barrier(communicator);
}

int MPI_Finalize()
{
    printf("tool: %d start, %d barriers\n", started, barriers);
    return PMPI_Finalize();
}
