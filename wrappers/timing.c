#include "timing.h"

/* At the sparsest, one call in 2^7 is timed. */
enum { MAX_SPARSENESS = 7 };

/* So many calls in a row are timed before sampling begins. */
enum { BURST = 8192 };

/*
 * The least mean time between timed calls, in ticks: some 13 and 100 microseconds. Blocking calls
 * get the most, since a few long ones can hold most of the waiting.
 */
static const uint64_t spacing[CALL_CLASS_COUNT] = {
    [CALL_BLOCKS] = 1 << 15,
    [CALL_POLLS] = 1 << 18,
    [CALL_POSTS] = 1 << 18,
};

/* All integers: floating point would touch the application's exception flags. */
static THREAD_LOCAL struct {
    uint64_t spent_until[CALL_CLASS_COUNT]; /* the moment up to which the allowance is used */
    uint8_t sparseness[CALL_CLASS_COUNT];   /* each call is timed with chance 2^-sparseness */
    uint64_t random;

    /* The timed call under way, which stands for 2^weight_shift calls. */
    enum call_class kind;
    uint8_t weight_shift;
    uint64_t started;
    uint64_t total; /* on the stopwatch before it */
} timing;

/* -log2 of a uniform number, times 2^16. */
static uint64_t random_exponential()
{
    timing.random = timing.random * UINT64_C(6364136223846793005) + 1442695040888963407;
    uint32_t bits = (uint32_t)(timing.random >> 32) | 1;
    int zeros = __builtin_clz(bits);
    uint64_t fraction = (bits << zeros) >> 15 & 0xffff;
    uint64_t curvature = fraction * (0x10000 - fraction) * 89 >> 24; /* of log2 between 1 and 2 */
    return ((uint64_t)(zeros + 1) << 16) - fraction - curvature;
}

/* Geometric gaps have no memory, so the sample cannot fall into step with the program's loop. */
static int32_t calls_until_next(int sparseness)
{
    /* -256 / log2(1 - 2^-sparseness) */
    static const uint32_t scale[MAX_SPARSENESS + 1] = {0, 256, 617, 1329, 2749, 5589, 11268, 22624};
    return 1 + (sparseness ? (int32_t)(random_exponential() * scale[sparseness] >> 24) : 0);
}

static void plan_next(struct slot *slot, enum call_class kind, uint64_t now)
{
    const uint64_t full = now - BURST * spacing[kind];
    uint64_t *spent_until = &timing.spent_until[kind];
    uint8_t *sparseness = &timing.sparseness[kind];
    if ((int64_t)(*spent_until - full) < 0)
        *spent_until = full;
    /* Debt is forgiven soon, so that a storm of calls does not blur the quiet time after it. */
    if ((int64_t)(*spent_until - now) < (int64_t)(8 * spacing[kind]))
        *spent_until += spacing[kind];

    int64_t credit = (int64_t)(now - *spent_until);
    if (credit < 0)
        *sparseness += *sparseness < MAX_SPARSENESS;
    else
        *sparseness = credit > (int64_t)(8 * spacing[kind]) ? 0 : *sparseness - (*sparseness > 0);
    SLOT_SET(slot->countdown[kind], calls_until_next(*sparseness));
}

bool timing_start(enum call_class kind)
{
    struct slot *slot = slots_own();
    if (!slot || SLOT_GET(slot->inside))
        return false;
    SLOT_SET(slot->inside, true);

    /* A countdown of 0 is the leader's prompt: this call was not drawn, so it stands for itself. */
    timing.weight_shift = SLOT_GET(slot->countdown[kind]) ? timing.sparseness[kind] : 0;
    timing.kind = kind;
    timing.total = stopwatch_read(SLOT_GET(slot->stopwatch), 0);
    timing.started = ticks_now();
    SLOT_SET(slot->stopwatch, stopwatch_running(timing.total, timing.started));
    return true;
}

void timing_stop()
{
    const uint64_t now = ticks_now();
    struct slot *slot = slots_own();
    if (!slot)
        return; /* The call forked, and this is the child. */
    uint64_t duration = now > timing.started ? now - timing.started : 0;
    SLOT_SET(slot->stopwatch, stopwatch_stopped(timing.total + (duration << timing.weight_shift)));
    SLOT_SET(slot->inside, false);
    /* Counted on return, so that the count and the time of the last call agree. */
    SLOT_SET(slot->calls[timing.kind], SLOT_GET(slot->calls[timing.kind]) + 1);
    if (timing.kind != CALL_POLLS)
        SLOT_SET(slot->left_at, now);
    plan_next(slot, timing.kind, now);
}
