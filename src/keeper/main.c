/*
 * pcap-mpi-keeper writes caps for its clients, and puts them back however they end.
 *
 *   pcap-mpi-keeper SYSROOT PID           as a user, for the one client that started it
 *   pcap-mpi-keeper --service [SYSROOT]   as root, for all the jobs of a node
 */
#include "base/companion.h"
#include "keeper/attend.h"
#include "keeper/service.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    const bool service = argc > 1 && strcmp(argv[1], "--service") == 0;
    if (argc > 3 || (!service && argc < 3)) {
        say("usage: pcap-mpi-keeper --service [SYSROOT]; see pcap-mpi-keeper(8)");
        return 2;
    }
    attend_block_signals();
    if (!service)
        return attend(&(struct session){.sysroot = argv[1]}, COMPANION_CONNECTION, atoi(argv[2])) <
               0;

    struct error error;
    if (service_run(argc == 3 ? argv[2] : "", &error) == 0)
        return 0;
    say("%s", error.text);
    return 1;
}
