/*
 * Expands the table of calls into wrappers. Every argument of these calls is an integer, a handle
 * or a pointer, so forwarding them as words serves every MPI, and no mpi.h is needed.
 *
 * Fortran bindings call PMPI_X or MPI_X, depending on the MPI, so both are wrapped. Each forwards
 * to its own name, which keeps other tools in the chain, and only the outermost one counts.
 */
#include "next.h"
#include "timing.h"

#include <stdint.h>

#define LIST_0(each, none) none
#define LIST_1(each, none) each(a)
#define LIST_2(each, none) LIST_1(each, none), each(b)
#define LIST_3(each, none) LIST_2(each, none), each(c)
#define LIST_4(each, none) LIST_3(each, none), each(d)
#define LIST_5(each, none) LIST_4(each, none), each(e)
#define LIST_6(each, none) LIST_5(each, none), each(f)
#define LIST_7(each, none) LIST_6(each, none), each(g)
#define LIST_8(each, none) LIST_7(each, none), each(h)
#define LIST_9(each, none) LIST_8(each, none), each(i)
#define LIST_10(each, none) LIST_9(each, none), each(j)
#define LIST_11(each, none) LIST_10(each, none), each(k)
#define LIST_12(each, none) LIST_11(each, none), each(l)
#define LIST_13(each, none) LIST_12(each, none), each(m)

#define DECLARE(name) intptr_t name
#define PASS(name) name
#define PARAMETERS(count) LIST_##count(DECLARE, void)
#define ARGUMENTS(count) LIST_##count(PASS, )
#define FORWARD(function, count) ((int (*)(PARAMETERS(count)))(function))(ARGUMENTS(count))

struct wrapper {
    void *_Atomic *next;
    const char *symbol;
    enum call_class kind;
};

/* Handed over on the side, so that the arguments can stay where they are. */
static THREAD_LOCAL struct wrapper entered;

static void *resolve(struct wrapper wrapper)
{
    if (!*wrapper.next)
        *wrapper.next = next_target(wrapper.symbol);
    return *wrapper.next;
}

/* The slow path exists once for each argument count, which keeps the library small. */
#define SLOW_PATH(count)                                                                           \
    [[gnu::noinline]] static int slow_path_##count(PARAMETERS(count))                              \
    {                                                                                              \
        struct wrapper wrapper = entered;                                                          \
        void *function = resolve(wrapper);                                                         \
        if (!timing_start(wrapper.kind))                                                           \
            return FORWARD(function, count);                                                       \
        int result = FORWARD(function, count);                                                     \
        timing_stop();                                                                             \
        return result;                                                                             \
    }

// clang-format off
SLOW_PATH(0) SLOW_PATH(1) SLOW_PATH(2) SLOW_PATH(3) SLOW_PATH(4) SLOW_PATH(5) SLOW_PATH(6)
SLOW_PATH(7) SLOW_PATH(8) SLOW_PATH(9) SLOW_PATH(10) SLOW_PATH(11) SLOW_PATH(12) SLOW_PATH(13)
// clang-format on

#define WRAPPER(symbol, count, kind)                                                               \
    EXPORTED int symbol(PARAMETERS(count))                                                         \
    {                                                                                              \
        static void *_Atomic next;                                                                 \
        void *function = atomic_load_explicit(&next, memory_order_relaxed);                        \
        struct slot *slot = function ? timing_skip(kind) : nullptr;                                \
        if (!slot) {                                                                               \
            entered = (struct wrapper){&next, #symbol, kind};                                      \
            return slow_path_##count(ARGUMENTS(count));                                            \
        }                                                                                          \
        int result = FORWARD(function, count);                                                     \
        timing_skipped(slot);                                                                      \
        return result;                                                                             \
    }

#define CALL(name, count, kind)                                                                    \
    WRAPPER(MPI_##name, count, CALL_##kind) WRAPPER(PMPI_##name, count, CALL_##kind)
#define CALL_C(name, count, kind) CALL(name, count, kind) CALL(name##_c, count, kind)

#include "calls.def"
