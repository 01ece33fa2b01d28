/* Turns the events that likwid-perfctr counted together into our counters. */
#pragma once

#include "campaign/perfctr.h"
#include "sampler/events.h"

struct perfctr_event {
    char name[EVENT_NAME_SIZE];
    double counts[MAX_SOCKETS];
};

struct perfctr_group {
    double seconds;
    int count;
    struct perfctr_event events[MAX_PERFCTR_EVENTS];
};

/* The event sets of the processor that LIKWID calls `cpu_type`. */
int perfctr_load_events(struct events *events, const char *cpu_type, struct error *error);

/* A counter is NaN unless the group has all its events, on whichever registers. */
struct sample perfctr_group_sample(const struct perfctr_group *group, const struct events *events,
                                   int socket);
