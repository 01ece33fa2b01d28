/* A node's sockets and processor, as hwloc sees them. Plain data, so it can cross processes. */
#pragma once

#include "base/cpus.h"
#include "base/error.h"

/* Under the sysroot: an hwloc XML file that, if it exists, stands in for discovery. */
#define TOPOLOGY_FILE "/etc/pcap-mpi/topology.xml"

/* Under the sysroot: a file that exists only on a simulated node. */
#define SIMULATION_MARK "/etc/pcap-mpi/simulated"

struct processor {
    char name[CPU_NAME_SIZE]; /* "AMD EPYC 7702 64-Core Processor" */
    char vendor[16];          /* "AuthenticAMD", "GenuineIntel" */
    int family, model;        /* CPUID's, in decimal */
};

struct socket {
    int package; /* the kernel's physical_package_id */
    struct cpus cpus;
};

struct topology {
    struct processor processor;
    bool simulated;
    int socket_count;
    struct socket sockets[MAX_SOCKETS]; /* by rising package id */
    int16_t core_of[MAX_CPUS];          /* by CPU: the lowest CPU of its core; -1 if offline */
    int16_t l3_of[MAX_CPUS];            /* by CPU: the lowest CPU that shares its L3 cache */
};

/*
 * Describes the whole machine, whatever the caller's cgroup and binding. hwloc runs in a companion
 * process: in a rank it would load GPU plug-ins, print warnings and race with setenv.
 */
int topology_load(struct topology *topology, const char *sysroot, char *const environment[],
                  struct error *error);

/* Bit i stands for topology->sockets[i]. */
typedef uint32_t socket_set;

/* The sockets that hold any of `cpus`. */
socket_set topology_sockets_of(const struct topology *topology, const struct cpus *cpus);
