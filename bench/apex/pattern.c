#include "pattern.h"

#include "base/clock.h"

/* The shortest run is four of the widest vectors. */
enum { LEAST_SPATIAL = 32, START_COUNT = 1 << 14 };

/* The clock is read after about this many operations. */
enum { OPERATIONS_PER_LOOK = 1 << 18 };

static constexpr double period_s = 0.01;

typedef double bits_64;
typedef double bits_128 [[gnu::vector_size(16)]];
typedef double bits_256 [[gnu::vector_size(32)]];
typedef double bits_512 [[gnu::vector_size(64)]];

/* `count` is a multiple of LEAST_SPATIAL. */
typedef void run_reader(const double *words, size_t count, int intensity);

/* Four independent chains keep the units busy, and the arithmetic maps 1 to 1. */
#define DEFINE_READER(bits, ...)                                                                   \
    __VA_ARGS__ static void read_##bits(const double *words, size_t count, int intensity)          \
    {                                                                                              \
        bits_##bits sum = {};                                                                      \
        for (const bits_##bits *at = (const void *)words; (const double *)at < words + count;      \
             at += 4) {                                                                            \
            bits_##bits a = at[0], b = at[1], c = at[2], d = at[3];                                \
            for (int step = 0; step < intensity; step++) {                                         \
                a = a * 0.75 + 0.25;                                                               \
                b = b * 0.75 + 0.25;                                                               \
                c = c * 0.75 + 0.25;                                                               \
                d = d * 0.75 + 0.25;                                                               \
            }                                                                                      \
            sum += (a + b) + (c + d);                                                              \
        }                                                                                          \
        volatile bits_##bits kept = sum;                                                           \
        (void)kept;                                                                                \
    }

DEFINE_READER(64)
DEFINE_READER(128)

#ifdef __x86_64__
DEFINE_READER(256, [[gnu::target("avx")]])
DEFINE_READER(512, [[gnu::target("avx512f")]])
static run_reader *const readers[] = {read_64, read_128, read_256, read_512};
#define USABLE_READERS (2 + !!__builtin_cpu_supports("avx") + !!__builtin_cpu_supports("avx512f"))
#else
static run_reader *const readers[] = {read_64, read_128};
#define USABLE_READERS 2
#endif

/* Looks at mailboxes that stay as they are. */
static void poll_in_vain(const volatile double *mailboxes, int times)
{
    for (int i = 0; i < times && mailboxes[i % LEAST_SPATIAL] == 1; i++)
        continue;
}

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
    pattern.duty = fmax(0, fmin(1, random_between(random, -0.25, 1.25)));
    pattern.waits = random_below(random, 6) == 0;
    return pattern;
}

struct walk {
    float starts[START_COUNT]; /* as shares of the memory */
    int turn;
    double reach; /* in runs */
};

static void read_some(const struct pattern *pattern, const double *memory, struct walk *walk,
                      struct random *random)
{
    run_reader *read_run = readers[__builtin_ctz(pattern->vector_bits / 64)];
    const size_t runs = pattern->words / pattern->spatial;
    for (size_t done = 0; done < OPERATIONS_PER_LOOK;
         done += pattern->spatial * (pattern->intensity + 1)) {
        /* Else the list would come back to the same cold runs, and they would stay cached. */
        if (walk->turn == 0)
            walk->reach = (double)runs * random_between(random, 0.9, 0.999);
        const size_t run = (size_t)(walk->starts[walk->turn] * walk->reach);
        read_run(memory + run * pattern->spatial, pattern->spatial, pattern->intensity);
        walk->turn = (walk->turn + 1) % START_COUNT;
    }
}

void pattern_follow(const struct pattern *pattern, const double *memory, struct random *random,
                    int descriptor)
{
    struct walk walk = {};
    for (int i = 0; i < START_COUNT; i++)
        walk.starts[i] = (float)pow(random_between(random, 0, 1), 1 / pattern->temporal);
    struct pollfd news = {.fd = descriptor, .events = POLLIN};
    double began;
    do {
        for (began = clock_now(); clock_now() < began + pattern->duty * period_s;) {
            if (pattern->waits)
                poll_in_vain(memory, OPERATIONS_PER_LOOK);
            else
                read_some(pattern, memory, &walk, random);
        }
    } while (clock_poll_until(&news, 1, pattern->duty > 0 ? began + period_s : INFINITY) == 0);
}
