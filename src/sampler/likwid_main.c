/* pcap-mpi-sampler-likwid: counts on the job's sockets. The only program linked to LIKWID (GPL). */
#include "base/clock.h"
#include "sampler/likwid_library.h"
#include "sampler/pace.h"
#include "sampler/serve.h"

#include <math.h>

/* Moving the sample restarts LIKWID, so it happens at most once in this many turns. */
enum { TURNS_BETWEEN_MOVES = 10 };

static const struct topology *topology;
static const char *sysroot;
static struct events events;
static struct cpu_load load;

static struct {
    bool used; /* by the job; the others are left alone */
    struct cpus sample;
    double factors[SCOPE_COUNT];
} sockets[MAX_SOCKETS];

static int socket_cores, sampled_cores; /* on each socket */
static int active_set, reads_this_turn, turns_until_move;

/* A change of set costs several reads, which a thin sample would rather spend on more cores. */
static bool turn_is_over()
{
    return reads_this_turn >= (sampled_cores < socket_cores ? PACE_WINDOW : 1);
}

/* False if the work has moved away from a sample. */
static bool rescale()
{
    bool fresh = true;
    for (int i = 0; i < topology->socket_count; i++)
        if (sockets[i].used)
            fresh &= cpu_sample_scale(topology, i, &load, &sockets[i].sample, sockets[i].factors);
    return fresh;
}

static int sample_cores(double cores, struct error *error)
{
    sampled_cores = (int)fmin(fmax(cores, 1), socket_cores);
    reads_this_turn = 0;
    struct cpus cpus = {};
    for (int i = 0; i < topology->socket_count; i++) {
        if (sockets[i].used) {
            sockets[i].sample = cpu_sample_choose(topology, i, &load, sampled_cores);
            cpus = cpus_union(&cpus, &sockets[i].sample);
        }
    }
    rescale();
    return likwid_take(&cpus, &events, error) < 0 ? -1 : likwid_start(active_set, error);
}

/* Times one core of each socket, to begin with as many as the interval allows. */
static int sample_affordable_cores(double interval_s, struct error *error)
{
    if (sample_cores(1, error) < 0)
        return -1;
    double read_s = INFINITY, change_s = INFINITY;
    for (int trial = 0; trial < 3; trial++) {
        double began = clock_now();
        if (likwid_read(false, error) < 0)
            return -1;
        double between = clock_now();
        active_set = (active_set + 1) % events.set_count;
        if (likwid_read(true, error) < 0 || likwid_start(active_set, error) < 0)
            return -1;
        read_s = fmin(read_s, between - began);
        change_s = fmin(change_s, clock_now() - between);
    }
    active_set = 0;
    double target_s = pace_target_s(interval_s);
    if (change_s * socket_cores <= target_s)
        return sample_cores(socket_cores, error);
    double thin_read_s = (change_s + (PACE_WINDOW - 1) * read_s) / PACE_WINDOW;
    return sample_cores(fmin(target_s / thin_read_s, socket_cores - 1), error);
}

/* On Intel the watchdog holds a fixed counter, which LIKWID would take without looking. */
static int refuse_watchdog(struct error *error)
{
    uint64_t enabled;
    struct path setting = path_format("%s/proc/sys/kernel/nmi_watchdog", sysroot);
    if (file_read_number(setting.text, &enabled) == 0 && enabled)
        return error_set(error, "the NMI watchdog holds a counter; "
                                "'sysctl kernel.nmi_watchdog=0' frees it");
    return 0;
}

static int open_counters(const struct sampler_start *start, const char *root, struct error *error)
{
    topology = &start->topology;
    sysroot = root;
    cpu_load_update(&load, sysroot);
    struct processor processor;
    if (likwid_load(&processor, error) < 0 || refuse_watchdog(error) < 0 ||
        events_load(&events, "likwid", &processor, sysroot, error) < 0)
        return -1;
    if (!start->extra_sets)
        events_remove_extra_sets(&events);

    for (int i = 0; i < topology->socket_count; i++) {
        for (int rank = 0; rank < start->rank_count; rank++)
            sockets[i].used |= start->ranks[rank].sockets >> i & 1;
        if (!sockets[i].used)
            continue;
        socket_cores = (int)fmax(socket_cores, cpu_sample_core_count(topology, i));
        for (int set = 0; set < events.set_count; set++)
            if (likwid_try_set(&events.sets[set], cpus_first(&topology->sockets[i].cpus), error))
                return -1;
    }
    events_remove_empty_sets(&events);
    if (events.set_count == 0)
        return error_set(error, "LIKWID can count none of the events for this processor; "
                                "compare the event file with 'likwid-perfctr -e'");
    cpu_load_update(&load, sysroot); /* LIKWID's start may have taken long enough to tell */
    return sample_affordable_cores(start->interval_s, error);
}

static int read_counters(struct sampler_reading *reading, struct error *error)
{
    reads_this_turn++;
    if (likwid_read(turn_is_over(), error) < 0)
        return -1;
    const struct event_set *set = &events.sets[active_set];
    for (int i = 0; i < topology->socket_count; i++) {
        if (!sockets[i].used)
            continue;
        double rates[MAX_SET_TERMS];
        for (int term = 0; term < set->term_count; term++)
            rates[term] = likwid_rate(term, &sockets[i].sample) *
                          sockets[i].factors[likwid_scope(&set->terms[term])];
        event_set_sum(set, rates, reading->rates[i]);
    }
    return 0;
}

/* Work that has spread to many more cores deserves a wider sample. */
static bool sample_is_narrow()
{
    for (int i = 0; i < topology->socket_count; i++) {
        struct cpus fitting = cpu_sample_choose(topology, i, &load, sampled_cores);
        if (sockets[i].used && cpus_count(&fitting) >= 2 * cpus_count(&sockets[i].sample))
            return true;
    }
    return false;
}

static int advance(struct error *error)
{
    if (!turn_is_over())
        return 0;
    reads_this_turn = 0;
    active_set = (active_set + 1) % events.set_count;
    turns_until_move -= turns_until_move > 0;
    if (sampled_cores < socket_cores) {
        cpu_load_update(&load, sysroot);
        bool fresh = rescale();
        if (turns_until_move == 0 && (!fresh || sample_is_narrow())) {
            turns_until_move = TURNS_BETWEEN_MOVES;
            return sample_cores(sampled_cores, error);
        }
    }
    return likwid_start(active_set, error);
}

static int thin(double share, struct error *error)
{
    if (sampled_cores == 1)
        return 0;
    cpu_load_update(&load, sysroot);
    return sample_cores(sampled_cores * share, error) < 0 ? -1 : 1;
}

int main(int argc, char *argv[])
{
    static const struct backend backend = {
        .name = "likwid",
        .cost_clock = clock_now, /* the access daemon does most of the work, while we wait */
        .open = open_counters,
        .read = read_counters,
        .advance = advance,
        .thin = thin,
        .close = likwid_release,
    };
    return serve(&backend, argc, argv);
}
