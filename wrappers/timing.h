/*
 * Counts every outermost MPI call of a thread, and times them: all while they are rare, and a
 * random sample when they come so fast that reading the clock would slow the program.
 */
#pragma once

#include "slots.h"

/* The fast path: counts a call that needs no timing, and gives its slot. Else null. */
[[gnu::always_inline]] static inline struct slot *timing_skip(enum call_class kind)
{
    struct slot *slot = thread_slot;
    int32_t countdown = SLOT_GET(slot->countdown[kind]);
    if (__builtin_expect(SLOT_GET(slot->inside) || countdown <= 1, false))
        return nullptr;
    SLOT_SET(slot->countdown[kind], countdown - 1);
    SLOT_SET(slot->calls[kind], SLOT_GET(slot->calls[kind]) + 1);
    SLOT_SET(slot->inside, true);
    return slot;
}

[[gnu::always_inline]] static inline void timing_skipped(struct slot *slot)
{
    SLOT_SET(slot->inside, false);
}

/* For any other call. Returns whether it is timed; if so, timing_stop must follow. */
bool timing_start(enum call_class kind);
void timing_stop();
