#include "pattern.h"

#include "base/clock.h"

enum { CHAINS = 4, LEAST_SPATIAL = CHAINS * 8, START_COUNT = 1 << 14 };

/* The clock is read after about this many operations. */
enum { OPERATIONS_PER_LOOK = 1 << 18 };

static const double period_s = 0.01;

typedef double bits_64;
typedef double bits_128 __attribute__((vector_size(16)));
typedef double bits_256 __attribute__((vector_size(32)));
typedef double bits_512 __attribute__((vector_size(64)));

/* `count` is a multiple of LEAST_SPATIAL. */
typedef void run_reader(const double *words, size_t count, int intensity);

/* Independent chains keep the units busy, and the arithmetic maps 1 to 1. */
#define DEFINE_READER(bits, ...)                                                                   \
    __VA_ARGS__ static void read_##bits(const double *words, size_t count, int intensity)          \
    {                                                                                              \
        bits_##bits sums[CHAINS] = {0}, values[CHAINS];                                            \
        for (const bits_##bits *at = (const void *)words; (const double *)at < words + count;) {   \
            EACH_CHAIN(values[c] = *at++);                                                         \
            for (int step = 0; step < intensity; step++)                                           \
                EACH_CHAIN(values[c] = values[c] * 0.75 + 0.25);                                   \
            EACH_CHAIN(sums[c] += values[c]);                                                      \
        }                                                                                          \
        volatile bits_##bits total = sums[0] + sums[1] + sums[2] + sums[3];                        \
        (void)total;                                                                               \
    }
#define EACH_CHAIN(statement) _Pragma("GCC unroll 4") for (int c = 0; c < CHAINS; c++) statement

DEFINE_READER(64)
DEFINE_READER(128)

#ifdef __x86_64__
DEFINE_READER(256, __attribute__((target("avx"))))
DEFINE_READER(512, __attribute__((target("avx512f"))))
static run_reader *const readers[] = {read_64, read_128, read_256, read_512};
#define USABLE_READERS (2 + !!__builtin_cpu_supports("avx") + !!__builtin_cpu_supports("avx512f"))
#else
static run_reader *const readers[] = {read_64, read_128};
#define USABLE_READERS 2
#endif

static double draw_logarithmic(struct random *random, double low, double high)
{
    return exp(random_between(random, log(low), log(high)));
}

struct pattern pattern_draw(struct random *random, size_t most_words)
{
    struct pattern pattern;
    pattern.words = (size_t)draw_logarithmic(random, LEAST_WORDS, (double)most_words);
    pattern.spatial = (size_t)LEAST_SPATIAL << random_below(random, 7);
    pattern.temporal = draw_logarithmic(random, 0.01, 1);
    pattern.intensity = (int)draw_logarithmic(random, 1, 128) - 1;
    pattern.vector_bits = 64 << random_below(random, USABLE_READERS);
    pattern.duty = fmin(1, random_between(random, 0, 1.5));
    return pattern;
}

void pattern_follow(const struct pattern *pattern, const double *memory, struct random *random,
                    int descriptor)
{
    static float starts[START_COUNT];
    for (int i = 0; i < START_COUNT; i++)
        starts[i] = (float)pow(random_between(random, 0, 1), 1 / pattern->temporal);
    run_reader *read_run = readers[__builtin_ctz(pattern->vector_bits / 64)];
    const size_t runs = pattern->words / pattern->spatial;
    const size_t runs_per_look = OPERATIONS_PER_LOOK / pattern->spatial / (pattern->intensity + 1);

    struct pollfd news = {.fd = descriptor, .events = POLLIN};
    double began, reach = 0;
    size_t turn = 0;
    do {
        for (began = clock_now(); clock_now() < began + pattern->duty * period_s;) {
            for (size_t i = 0; i <= runs_per_look; i++, turn = (turn + 1) % START_COUNT) {
                /* Else the list would come back to the same cold runs, and they would stay cached.
                 */
                if (turn == 0)
                    reach = (double)runs * random_between(random, 0.9, 0.999);
                read_run(memory + (size_t)(starts[turn] * reach) * pattern->spatial,
                         pattern->spatial, pattern->intensity);
            }
        }
    } while (clock_poll_until(&news, 1, began + period_s) == 0);
}
