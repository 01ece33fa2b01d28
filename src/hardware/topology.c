#include "hardware/topology.h"

#include "base/clock.h"
#include "base/companion.h"
#include "base/file.h"

#include <unistd.h>

static constexpr double patience_s = 10;

int topology_load(struct topology *topology, const char *sysroot, char *const environment[],
                  struct error *error)
{
    const char *const argv[] = {"pcap-mpi-topology", sysroot, nullptr};
    int connection = companion_start(argv, environment, error);
    if (connection < 0)
        return -1;
    const double deadline = clock_now() + patience_s;
    int result = 0;
    if (companion_receive(connection, error, sizeof *error, deadline) < 0 ||
        (!error->text[0] &&
         companion_receive(connection, topology, sizeof *topology, deadline) < 0))
        result = error_errno(error, "hwloc gave no answer");
    else if (error->text[0])
        result = -1;
    close(connection);
    return result;
}

socket_set topology_sockets_of(const struct topology *topology, const struct cpus *cpus)
{
    socket_set sockets = 0;
    for (int s = 0; s < topology->socket_count; s++)
        if (cpus_overlap(cpus, &topology->sockets[s].cpus))
            sockets |= 1U << s;
    return sockets;
}
