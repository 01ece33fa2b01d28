#include "abi.h"

#include "base/common.h"
#include "next.h"

#include <dlfcn.h>
#include <string.h>

/* The largest MPI_MAX_LIBRARY_VERSION_STRING of any MPI. */
enum { VERSION_SIZE = 8192 };

static bool is_standard_abi(const void *function)
{
    Dl_info symbol;
    return dladdr(function, &symbol) && strstr(basename(symbol.dli_fname), "libmpi_abi");
}

static bool is_mpich_family(int (*get_version)(char *, int *))
{
    static const char *const members[] = {"MPICH", "MVAPICH", "Intel(R) MPI"};
    static char version[VERSION_SIZE];
    int length;
    if (get_version(version, &length) != 0)
        return false;
    for (int i = 0; i < COUNT_OF(members); i++)
        if (strstr(version, members[i]))
            return true;
    return false;
}

/* Open MPI's handles are addresses, but their Fortran numbers are fixed. */
static bool find_open_mpi_handles(struct abi *abi)
{
    if (!next_find("ompi_mpi_comm_world"))
        return false;
    handle (*communicator)(int) = next_find("PMPI_Comm_f2c");
    if (!communicator)
        return false;
    *abi = (struct abi){.world = communicator(0), .self = communicator(1)};
    return true;
}

#define FIND(name) (abi->name = next_find("PMPI_" #name))

enum abi_outcome abi_detect(struct abi *abi)
{
    void *get_version = next_find("PMPI_Get_library_version");
    if (!get_version)
        return ABI_SERIAL_STUB;
    if (is_standard_abi(get_version))
        *abi = (struct abi){.world = 0x101, .self = 0x102};
    else if (is_mpich_family(get_version))
        *abi = (struct abi){.world = 0x44000000, .self = 0x44000001};
    else if (!find_open_mpi_handles(abi))
        return ABI_UNKNOWN;

    bool complete = FIND(Comm_rank) && FIND(Comm_size) && FIND(Comm_group) && FIND(Group_incl) &&
                    FIND(Group_free) && FIND(Comm_create_group) && FIND(Comm_free) &&
                    FIND(Ibarrier) && FIND(Test) && FIND(Comm_create_keyval) && FIND(Comm_set_attr);
    return complete ? ABI_KNOWN : ABI_UNKNOWN;
}
