/* A real process on the simulated node: what it seems to be doing, and the time that it owes. */
#pragma once

#include "hardware/topology.h"
#include "sim/chip.h"

struct rank {
    pid_t pid;
    socket_set sockets;
    struct workload workload;
    double busy;      /* the share of time in which it runs or wants to */
    double mpi_share; /* during the last tick */
    double owed_s;    /* by which the cap should have delayed it, and has not yet */
    double stopped_s; /* in all */

    struct {
        double at, stopped_s, wanted_s, cpu_s;
    } last_check;
};

/* Brings `busy` up to date. */
void rank_check_busy(struct rank *rank, double now);

/* Starts to watch which of its pages the rank touches. */
void rank_forget_pages(const struct rank *rank);

/* The bytes touched since; NaN if the kernel does not tell. */
double rank_touched_bytes(const struct rank *rank);

/* Collects what the ranks owe, by stopping them for a moment, all at once. */
void ranks_collect_debts(struct rank *const *ranks, int count);
