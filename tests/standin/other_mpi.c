/* The least that passes for an MPI library, of a family that we do not know. */
#include <stdio.h>

int MPI_Init(int *, char ***)
{
    return 0;
}

int MPI_Barrier(int communicator)
{
    return communicator + 1;
}

int MPI_Finalize()
{
    return 0;
}

int PMPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "Another MPI 1.0");
    return 0;
}
