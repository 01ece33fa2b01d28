/* Which events to count on a processor, read from the files that docs/counters.md describes. */
#pragma once

#include "base/error.h"
#include "hardware/counter.h"
#include "hardware/topology.h"

/* Under the sysroot: a site's event files, which go before the installed ones. */
#define SITE_EVENTS "/etc/pcap-mpi/events"

enum { MAX_EVENT_SETS = 8, MAX_SET_TERMS = 48, MAX_SPELLINGS = 3, EVENT_NAME_SIZE = 96 };

/* A counter is the weighted sum of its terms. */
struct term {
    enum counter counter;
    double weight;
    bool optional; /* the sum is whole without it, like a memory channel that is not fitted */
    char spellings[MAX_SPELLINGS][EVENT_NAME_SIZE]; /* the first is in use; the unused are empty */
};

/* What is counted at the same time. */
struct event_set {
    int term_count;
    struct term terms[MAX_SET_TERMS];
};

struct events {
    int set_count;
    struct event_set sets[MAX_EVENT_SETS];
};

/* Loads the sets of a `source`, "likwid" or "perf_event", from the file that fits best. */
int events_load(struct events *events, const char *source, const struct processor *processor,
                const char *sysroot, struct error *error);

/*
 * For a term that cannot be counted as it is spelt: moves on to its next spelling, or else removes
 * it, and with it the other terms of a counter that would come out too low.
 */
void event_set_reject(struct event_set *set, int term);

void events_remove_empty_sets(struct events *events);

/* Removes each set that has an extra counter (see counter.h). */
void events_remove_extra_sets(struct events *events);

/* Sums one value for each term into counters. Those that the set lacks are left as they are. */
void event_set_sum(const struct event_set *set, const double values[],
                   double counters[COUNTER_COUNT]);
