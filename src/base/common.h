/* The product's version, its limits on a node's size, and two macros that every part uses. */
#pragma once

#define PCAP_MPI_VERSION "0.1.0"

enum {
    MAX_SOCKETS = 8,
    MAX_CPUS = 2048,
    MAX_NODE_RANKS = 2048,
    CPU_NAME_SIZE = 96,
};

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define EXPORTED [[gnu::visibility("default")]]
