/* apex: sweeps patterns of memory access, and prints each socket's counters and energy for each. */
#include "crew.h"

#include "base/clock.h"
#include "base/file.h"
#include "cli/command.h"
#include "hardware/meter.h"
#include "model/sample.h"
#include "sampler/client.h"
#include "table/writer.h"

#include <string.h>
#include <unistd.h>

enum { OPTION_RUNS = 256, OPTION_SECONDS, OPTION_MEMORY, OPTION_SEED };

/* Enough for every event set to have several turns in a run. */
enum { READS_PER_RUN = 24 };

static constexpr double settling_s = 0.25;
static constexpr double longest_wait_s = 30;

static struct {
    long runs;
    double seconds;
    size_t words;
    uint64_t seed;
} request = {600, 1, 256 << 17, 1};

static struct settings settings;
static struct sampler_start start = {.protocol = SAMPLER_PROTOCOL, .extra_sets = true};
static struct sampler *sampler;
static struct meter meters[MAX_SOCKETS];
static struct crew crew;

struct run {
    long number;
    struct pattern pattern;
    double seconds;
    struct sample_mean sockets[MAX_SOCKETS];
};

static int open_instruments(struct error *error)
{
    for (int s = 0; s < start.topology.socket_count; s++)
        if (meter_find(&meters[s], settings.sysroot.text, start.topology.sockets[s].package,
                       clock_now(), error) < 0)
            return -1;
    if (crew_start(&crew, &start.topology, request.words, request.seed, error) < 0)
        return -1;
    /* The sampler budgets its work by this, though reads come sooner. */
    start.interval_s = 1;
    start.source = settings.counters;
    start.rank_count = crew.count;
    memcpy(start.ranks, crew.members, sizeof start.ranks);
    if (!(sampler = sampler_create(&start, settings.sysroot.text, environ)))
        return error_errno(error, "cannot start the sampler");
    if (sampler_await(sampler, clock_now() + longest_wait_s) != SAMPLER_READY)
        return error_set(error, "there are no counters: %s",
                         sampler_failure(sampler) ? sampler_failure(sampler) : "none answers");
    return 0;
}

/* Sleeps, then adds all that has happened since the last read. */
static void read_after(double seconds, struct run *run)
{
    const double began = clock_now();
    struct sampler_reading reading;
    clock_sleep(seconds);
    sampler_read(sampler, &reading, clock_now() + 1);
    const double now = clock_now();
    run->seconds += now - began;
    for (int s = 0; s < start.topology.socket_count; s++) {
        struct sample counted = sample_missing(), metered = sample_missing();
        memcpy(counted.counters, reading.rates[s], sizeof counted.counters);
        sample_mean_add(&run->sockets[s], &counted, now - began);
        /* An energy counter that had not ticked gives the whole time since it last did. */
        const double since = meters[s].backend->read_energy ? meters[s].counted_at : began;
        metered.power_w = meter_read(&meters[s], now);
        sample_mean_add(&run->sockets[s], &metered, now - since);
    }
}

/* With a `run` of null, writes the header. */
static void write_row(const struct run *run, int socket)
{
    static const struct run none;
    const struct run *shown = run ? run : &none;
    const struct sample mean = sample_mean_get(&shown->sockets[socket]);
    const double *rates = mean.counters, seconds = shown->seconds;
    const double cycles_per_s =
        rates[COUNTER_CYCLES] == 0 ? 1 : rates[COUNTER_CYCLES]; /* if idle */
    const struct {
        const char *name;
        double value;
    } cells[] = {
        {"label_socket", socket},
        {"label_memory_bytes", (double)(shown->pattern.words * sizeof(double))},
        {"label_spatial", (double)shown->pattern.spatial},
        {"label_temporal", shown->pattern.temporal},
        {"label_intensity", shown->pattern.intensity},
        {"label_vector_bits", shown->pattern.vector_bits},
        {"label_duty", shown->pattern.duty},
        {"label_waits", shown->pattern.waits},
        {"instructions", rates[COUNTER_INSTRUCTIONS] * seconds},
        {"l1d_refills", rates[COUNTER_L1D_REFILLS] * seconds},
        {"l2_misses", rates[COUNTER_L2_MISSES] * seconds},
        {"l3_misses", rates[COUNTER_L3_MISSES] * seconds},
        {"flops", rates[COUNTER_FLOPS] * seconds},
        {"vector_128_per_cycle", rates[COUNTER_VECTOR_128] / cycles_per_s},
        {"vector_256_per_cycle", rates[COUNTER_VECTOR_256] / cycles_per_s},
        {"vector_512_per_cycle", rates[COUNTER_VECTOR_512] / cycles_per_s},
        {"cycles", rates[COUNTER_CYCLES] * seconds},
        {"time_s", seconds},
        {"energy_j", mean.power_w * seconds},
    };
    const char *origin = start.topology.simulated ? "simulated" : "measured";
    struct table_writer writer = {.out = stdout};
    table_write_text(&writer, run ? path_format("apex-%ld", run->number).text : "application");
    table_write_text(&writer, run ? start.topology.processor.name : "cpu");
    table_write_text(&writer, run ? origin : "origin");
    for (int i = 0; i < COUNT_OF(cells); i++) {
        if (run)
            table_write_number(&writer, cells[i].value);
        else
            table_write_text(&writer, cells[i].name);
    }
    table_end_row(&writer);
}

static int sweep(struct error *error)
{
    struct random random = {request.seed};
    socket_set used = 0;
    for (int i = 0; i < crew.count; i++)
        used |= crew.members[i].sockets;
    write_row(nullptr, 0);
    for (long number = 1; number <= request.runs; number++) {
        struct run run = {.number = number, .pattern = pattern_draw(&random, request.words)};
        const double seconds = request.seconds * random_between(&random, 0.5, 1.5);
        if (crew_follow(&crew, &run.pattern, error) < 0)
            return -1;
        read_after(settling_s, &(struct run){});
        for (int read = 0; read < READS_PER_RUN; read++)
            read_after(seconds / READS_PER_RUN, &run);
        if (sampler_await(sampler, 0) == SAMPLER_FAILED)
            return error_set(error, "the counters have stopped: %s", sampler_failure(sampler));
        for (int s = 0; s < start.topology.socket_count; s++)
            if (used >> s & 1)
                write_row(&run, s);
        if (fflush(stdout) != 0)
            return error_errno(error, "cannot write the trace");
    }
    return 0;
}

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    if (key == OPTION_RUNS)
        request.runs = command_integer(state, "--runs", value, 1, 1000000);
    else if (key == OPTION_SECONDS)
        request.seconds = command_number(state, "--seconds", value, 0.1, 600);
    else if (key == OPTION_MEMORY)
        request.words = (size_t)command_integer(state, "--memory", value, 1, 1 << 20) << 17;
    else if (key == OPTION_SEED)
        request.seed = command_integer(state, "--seed", value, 0, LONG_MAX);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"runs", OPTION_RUNS, "N", .doc = "How many patterns to run (default: 600)"},
        {"seconds", OPTION_SECONDS, "S", .doc = "The mean length of a run (default: 1)"},
        {"memory", OPTION_MEMORY, "MIB", .doc = "The most that a core reads (default: 256)"},
        {"seed", OPTION_SEED, "N", .doc = "Decides the patterns (default: 1)"},
        {},
    };
    static const struct argp parser = {
        options, parse_option,
        .doc = "Print a trace for 'pcap-mpi energy': counters and energy under many patterns of "
               "memory access. It takes every core that it may use, and needs the node to itself."};
    argp_err_exit_status = STATUS_USAGE;
    argp_parse(&parser, argc, argv, 0, nullptr, nullptr);

    struct error error;
    const bool failed =
        settings_load(&settings, environ, &error) < 0 ||
        topology_load(&start.topology, settings.sysroot.text, environ, &error) < 0 ||
        open_instruments(&error) < 0 || sweep(&error) < 0;
    if (sampler)
        sampler_destroy(sampler);
    crew_stop(&crew);
    return failed ? command_fail(&error) : 0;
}
