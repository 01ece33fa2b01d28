/* The perf_event counters of one process, in user mode: a group for each thread and event set. */
#pragma once

#include "sampler/events.h"

/* What a group has counted, as the kernel lays it out. */
struct perf_tally {
    uint64_t term_count;
    uint64_t enabled_ns, running_ns; /* of the threads' CPU time */
    uint64_t counts[MAX_SET_TERMS];
};

struct perf_rank;

/* Rejects the events that the kernel refuses, by trying them on the caller. Fails if all are. */
int perf_try_events(struct events *events, struct error *error);

/* Follows the threads that exist and those to come, with no set enabled. Else errno tells why. */
struct perf_rank *perf_rank_create(pid_t process, const struct events *events);
void perf_rank_destroy(struct perf_rank *rank);

void perf_rank_enable(struct perf_rank *rank, int set, bool enabled);

/* What all threads have counted since the set was last read. Fails if no thread can be read. */
int perf_rank_read(struct perf_rank *rank, int set, struct perf_tally *tally);

/* Makes up for the time that others had the counters. NaN if the group never got them. */
double perf_tally_estimate(const struct perf_tally *tally, int term);
