#include "support/unit.h"

#include "base/bytes.h"
#include "base/random.h"
#include "fuzz/perfctr.h"

#include <math.h>

static struct bytes zen2, skylake;
static struct perfctr_reading reading;
static struct error error;

static int load_samples(void **)
{
    return bytes_read_file("tests/data/perfctr-zen2.txt", 1 << 16, &zen2) |
           bytes_read_file("tests/data/perfctr-skylake.txt", 1 << 16, &skylake);
}

static int free_samples(void **)
{
    free(zen2.data);
    free(skylake.data);
    return 0;
}

/* The Zen 2 sample, with the first `from` changed. */
static const char *refusal(const char *from, const char *to)
{
    const char *at = strstr(zen2.data, from);
    assert_non_null(at);
    const struct path text =
        path_format("%.*s%s%s", (int)(at - zen2.data), zen2.data, to, at + strlen(from));
    assert_int_equal(perfctr_try(text.text, strlen(text.text), &reading, &error), -1);
    return error.text;
}

TEST(groups_become_each_sockets_rates)
{
    assert_int_equal(perfctr_try(zen2.data, zen2.size, &reading, &error), 0);
    assert_string_equal(reading.cpu, "AMD EPYC 7702 64-Core Processor");
    assert_near(reading.seconds, 20, 0);
    const double *first = reading.sockets[0].counters, *second = reading.sockets[1].counters;
    assert_near(first[COUNTER_INSTRUCTIONS], 35000 / 20.0, 1e-9);
    assert_near(second[COUNTER_INSTRUCTIONS], 8000 / 20.0, 1e-9);
    assert_near(second[COUNTER_CYCLES], 4000 / 5.0, 1e-9);
    assert_near(first[COUNTER_FLOPS], 3000 / 15.0, 1e-9);
    assert_near(first[COUNTER_DRAM_BYTES], 256 * 20 / 5.0, 1e-9);
    assert_near(reading.sockets[1].power_w, 120, 1e-9);
    assert_true(isnan(first[COUNTER_L3_ACCESSES]) && isnan(first[COUNTER_LOADS]));
}

TEST(channels_are_summed_and_a_partial_sum_is_missing)
{
    assert_int_equal(perfctr_try(skylake.data, skylake.size, &reading, &error), 0);
    assert_near(reading.sockets[1].counters[COUNTER_INSTRUCTIONS], 400, 1e-9);
    assert_near(reading.sockets[0].counters[COUNTER_DRAM_BYTES], 64 * 10 / 2.0, 1e-9);
    assert_true(isnan(reading.sockets[0].counters[COUNTER_FLOPS]));
    assert_true(isnan(reading.sockets[0].power_w));
}

TEST(faults_are_named_with_their_line)
{
    assert_contains(refusal("2000,3000", "2000,lots"), "line 13: 'lots' is not a count");
    assert_contains(refusal("2000,3000", "2000,-3"), "line 13: '-3' is not a count");
    assert_contains(refusal("(Zen2)", "(Zen)"), "line 7: the CPU type");
    assert_contains(refusal("Custom,7", "Custom,999999"), "line 9: a table needs from 1 to");
    assert_contains(refusal("HWThread 64,HWThread 65", "HWThread 2,HWThread 3"), "of socket 1");
    assert_contains(refusal("HWThread 65", "HWThread 99999"), "line 10");
    assert_contains(refusal("Runtime (RDTSC) [s],15", "Clock,15"), "has no 'Runtime");
    assert_contains(refusal("STRUCT", "# GID|EventCount"), "a timeline");

    const size_t cut = strstr(zen2.data, "00.0000,0\n") - zen2.data;
    assert_int_equal(perfctr_try(zen2.data, cut, &reading, &error), -1);
    assert_contains(error.text, "line 17: the file ends within a table");
    assert_int_equal(perfctr_try(zen2.data, 100, &reading, &error), -1);
    assert_contains(error.text, "given -O?");
}

TEST(damaged_files_are_read_or_refused)
{
    static const char letters[] = ",,\n\n\r-.e0199 \0\xff";
    struct random random = {1};
    int accepted = 0;
    const int attempts = 600;
    for (int attempt = 0; attempt < attempts; attempt++) {
        const struct bytes *sample = attempt % 2 ? &zen2 : &skylake;
        char text[4096];
        uint32_t size = sample->size;
        memcpy(text, sample->data, size);
        for (uint32_t edits = 1 + random_below(&random, 4); edits > 0; edits--) {
            const uint32_t at = random_below(&random, size), from = random_below(&random, size);
            const uint32_t kind = random_below(&random, 8);
            if (kind == 0)
                size = at + 1;
            else if (kind == 1)
                memmove(text + at, text + from, size - (at > from ? at : from));
            else
                text[at] = letters[random_below(&random, sizeof letters - 1)];
        }
        accepted += perfctr_try(text, size, &reading, &error) == 0;
    }
    assert_in_range(accepted, attempts / 10, attempts * 9 / 10);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_become_each_sockets_rates),
        cmocka_unit_test(channels_are_summed_and_a_partial_sum_is_missing),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(damaged_files_are_read_or_refused),
    };
    return cmocka_run_group_tests_name("perfctr", tests, load_samples, free_samples);
}
