/* Every call into liblikwid, with its messages and exits turned into errors. One thread only. */
#pragma once

#include "sampler/cpu_sample.h"
#include "sampler/events.h"

/* Tells which processor LIKWID sees, or fails if it does not know it. Takes over stderr. */
int likwid_load(struct processor *processor, struct error *error);

/* Rejects the events that LIKWID cannot count from `cpu`. Fails if a counter is in use. */
int likwid_try_set(struct event_set *set, int cpu, struct error *error);

/* Takes the counters of `cpus`, giving up any held before. The sets must all have been tried. */
int likwid_take(const struct cpus *cpus, const struct events *events, struct error *error);
void likwid_release();

int likwid_start(int set, struct error *error);

/* Ends a stretch of counting, and unless told to `stop`, begins the next. */
int likwid_read(bool stop, struct error *error);

/* Events a second over that stretch, summed over those CPUs of `cpus` that were taken. */
double likwid_rate(int term, const struct cpus *cpus);

enum scope likwid_scope(const struct term *term);
