/* A simulated two-socket node on which real jobs run, in real time. */
#pragma once

#include "base/error.h"
#include "sim/chip.h"

struct sim_options {
    const struct workload *workload; /* null: guess each rank's, as it runs */
    uint64_t seed;
    bool without_meter;
};

struct sim_node;

struct sim_node *sim_node_create(const struct sim_options *options, struct error *error);
void sim_node_destroy(struct sim_node *node);

/* The value for PCAP_MPI_SYSROOT. */
const char *sim_node_sysroot(const struct sim_node *node);

/* Runs the node until `descriptor` turns readable. No rank is left stopped on return. */
void sim_node_run(struct sim_node *node, int descriptor);

/* What both sockets have truly drawn while a job was on the node. */
double sim_node_job_energy(const struct sim_node *node);
