/* What a sampler counts, where, and how often. */
#include "support/sampling.h"

#include "sampler/cpu_sample.h"
#include "sampler/events.h"
#include "sampler/pace.h"
#include "sampler/rank_sample.h"

static struct events events;
static struct error error;

static int load(const char *source, struct processor processor)
{
    return events_load(&events, source, &processor, ".", &error);
}

static int sets_with(enum counter counter)
{
    int count = 0;
    for (int set = 0; set < events.set_count; set++) {
        bool has = false;
        for (int term = 0; term < events.sets[set].term_count; term++)
            has |= events.sets[set].terms[term].counter == counter;
        count += has;
    }
    return count;
}

static void assert_no_counter_is_used_twice(const struct event_set *set)
{
    for (int a = 0; a < set->term_count; a++)
        for (int b = 0; b < a; b++)
            assert_string_not_equal(strchr(set->terms[a].spellings[0], ':'),
                                    strchr(set->terms[b].spellings[0], ':'));
}

TEST(each_supported_processor_has_sets_for_both_sources)
{
    const int ids[][2] = {{23, 49}, {25, 1}, {25, 17}, {25, 160}, {26, 2},
                          {26, 17}, {6, 85}, {6, 106}, {6, 143}};
    for (int i = 0; i < COUNT_OF(ids); i++) {
        struct processor processor = {.family = ids[i][0], .model = ids[i][1]};
        snprintf(processor.vendor, sizeof processor.vendor, "%s",
                 processor.family == 6 ? "GenuineIntel" : "AuthenticAMD");
        assert_int_equal(load("likwid", processor), 0);
        for (int counter = 0; counter <= COUNTER_L2_MISSES; counter++)
            assert_true(sets_with(counter) ||
                        (processor.family == 6 && strstr(counter_names[counter], "icache")));
        for (int set = 0; set < events.set_count; set++)
            assert_no_counter_is_used_twice(&events.sets[set]);

        assert_int_equal(load("perf_event", processor), 0);
        assert_int_equal(sets_with(COUNTER_INSTRUCTIONS), events.set_count);
        assert_int_equal(sets_with(COUNTER_FLOPS), 1);
    }
}

TEST(without_the_extra_sets_zen_2_has_the_two_of_the_thesis)
{
    assert_int_equal(load("likwid", (struct processor){"", "AuthenticAMD", 23, 49}), 0);
    assert_int_equal(events.set_count, 3);
    events_remove_extra_sets(&events);
    assert_int_equal(events.set_count, 2);
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        assert_int_equal(sets_with(counter) > 0, counter < FIRST_EXTRA_COUNTER);
}

TEST(an_unknown_processor_gets_generic_events)
{
    assert_int_equal(load("perf_event", (struct processor){"", "ARM", 0, 0}), 0);
    assert_string_equal(events.sets[0].terms[0].spellings[0], "hardware:1");
    assert_int_equal(load("likwid", (struct processor){"", "ARM", 0, 0}), -1);
}

TEST(a_bad_event_file_is_refused_by_line)
{
    const char *cases[][2] = {
        {"[likwid 1]\nlodes = A:PMC0\n", "line 2: lodes is not a counter"},
        {"[likwid 1]\n\nloads = A\n", "line 3: expected [WEIGHT *] A:B"},
        {"[likwid 1]\nloads = A:PMC0,B:PMC1\n", "line 2: expected"},
        {"[likwid 1]\nloads = A:B or C:D or E:F or G:H\n", "at most 3 spellings"},
        {"[likwid 1]\nloads = -1 * A:PMC0\n", "line 2: the weight"},
        {"[likwid 9]\nloads = A:PMC0\n", "N from 1 to 8"},
        {"[papi 1]\nloads = A:PMC0\n", "[papi 1] is not"},
        {"[processor]\nmodels = 0x31\n", "line 2: 0x31 is not a list"},
        {"[processor]\nstepping = 1\n", "line 2: stepping"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        put_file("etc/pcap-mpi/events/site.ini", cases[i][0]);
        assert_int_equal(load("likwid", (struct processor){}), -1);
        assert_contains(error.text, "site.ini");
        assert_contains(error.text, cases[i][1]);
    }
}

TEST(any_sample_of_evenly_busy_cores_scales_to_their_number)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        int cores = 4 * (1 + rand_r(&seed) % 32), wanted = 1 + rand_r(&seed) % cores, busy = 0;
        describe_node(2, cores, 4, 2);
        static struct cpu_load cpu_load;
        cpu_load = (struct cpu_load){};
        for (int core = cores; core < 2 * cores; core++) {
            if (rand_r(&seed) % 3 == 0 || core == cores) {
                cpu_load.busy[core + 2 * cores * (rand_r(&seed) % 2)] = 1;
                busy++;
            }
        }
        struct cpus sample = cpu_sample_choose(&job.topology, 1, &cpu_load, wanted);
        assert_in_range(cpus_count(&sample), 2, 2 * wanted);
        assert_false(cpus_overlap(&sample, &job.topology.sockets[0].cpus));
        double factors[SCOPE_COUNT], sum = 0;
        assert_true(cpu_sample_scale(&job.topology, 1, &cpu_load, &sample, factors));
        for (int cpu = 0; cpu < MAX_CPUS; cpu++)
            sum += cpus_has(&sample, cpu) * cpu_load.busy[cpu];
        assert_near(sum * factors[SCOPE_THREAD], busy, 1e-9);
    }
}

TEST(the_first_ranks_in_order_cover_every_team_and_none_repeats)
{
    describe_node(2, 1, 1, 1);
    for (int rank = 0; rank < MAX_NODE_RANKS; rank++)
        add_rank(0, rank < 2000 ? 1 : 2 + rank % 2);
    static int order[MAX_NODE_RANKS], seen[MAX_NODE_RANKS];
    rank_sample_order(&job, order);
    for (int i = 0; i < 3; i++)
        assert_int_equal(job.ranks[order[i]].sockets, i + 1);
    for (int i = 0; i < MAX_NODE_RANKS; i++)
        assert_int_equal(seen[order[i]]++, 0);
}

TEST(steady_cost_skips_reads_but_one_delay_does_not)
{
    struct pace pace = pace_for_interval(1);
    for (int i = 0; i < 9; i++)
        assert_near(pace_note(&pace, i == 4 ? 1 : 0.001), 1, 0);
    assert_true(pace_is_due(&pace));

    double share = 1;
    for (int i = 0; i < 9; i++)
        share = pace_note(&pace, 0.01);
    assert_near(share * 0.01, pace_target_s(1), 1e-9);
    int due = 0;
    for (int i = 0; i < 40; i++)
        due += pace_is_due(&pace);
    assert_int_equal(due, 10);
}

int main()
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(each_supported_processor_has_sets_for_both_sources),
        IN_SCRATCH(without_the_extra_sets_zen_2_has_the_two_of_the_thesis),
        IN_SCRATCH(an_unknown_processor_gets_generic_events),
        IN_SCRATCH(a_bad_event_file_is_refused_by_line),
        cmocka_unit_test(any_sample_of_evenly_busy_cores_scales_to_their_number),
        cmocka_unit_test(the_first_ranks_in_order_cover_every_team_and_none_repeats),
        cmocka_unit_test(steady_cost_skips_reads_but_one_delay_does_not),
    };
    return cmocka_run_group_tests_name("sampler plan", tests, nullptr, nullptr);
}
