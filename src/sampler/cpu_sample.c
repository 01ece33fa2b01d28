#include "sampler/cpu_sample.h"

#include <math.h>
#include <stddef.h>

/* With less work than this many busy cores, a socket's accounts are mostly noise. */
static constexpr double least_load = 0.25;

/* A sample is stale once its cores are this much less busy than those where the work is. */
static constexpr double stale_below = 0.5;

struct cores {
    int count;
    int first_cpu[MAX_CPUS];
    double load[MAX_CPUS];
    double total_load;
};

/* A core is as busy as its busiest thread: a second one adds little to what the core does. */
static void list_cores(const struct topology *topology, int socket, const struct cpu_load *load,
                       struct cores *cores)
{
    double busiest[MAX_CPUS] = {};
    cores->count = 0;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
        int core = topology->core_of[cpu];
        if (core < 0 || !cpus_has(&topology->sockets[socket].cpus, cpu))
            continue;
        if (core == cpu)
            cores->first_cpu[cores->count++] = cpu;
        if (load)
            busiest[core] = fmax(busiest[core], load->busy[cpu]);
    }
    double total = 0;
    for (int i = 0; i < cores->count; i++)
        total += busiest[cores->first_cpu[i]];
    for (int i = 0; i < cores->count; i++)
        cores->load[i] = total < least_load ? 1 : busiest[cores->first_cpu[i]];
    cores->total_load = total < least_load ? cores->count : total;
}

int cpu_sample_core_count(const struct topology *topology, int socket)
{
    struct cores cores;
    list_cores(topology, socket, nullptr, &cores);
    return cores.count;
}

struct cpus cpu_sample_choose(const struct topology *topology, int socket,
                              const struct cpu_load *load, int cores)
{
    struct cores all;
    list_cores(topology, socket, load, &all);
    if (cores >= all.count)
        return topology->sockets[socket].cpus;

    /* The middle of each equal slice of the load: seldom the first core, whose rank is special. */
    struct cpus chosen = {};
    double passed = 0;
    for (int i = 0, slice = 0; i < all.count; i++)
        for (passed += all.load[i]; (slice + 0.5) * all.total_load < passed * cores; slice++)
            cpus_add(&chosen, all.first_cpu[i]);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpus_has(&topology->sockets[socket].cpus, cpu) &&
            cpus_has(&chosen, topology->core_of[cpu]))
            cpus_add(&chosen, cpu);
    return chosen;
}

bool cpu_sample_scale(const struct topology *topology, int socket, const struct cpu_load *load,
                      const struct cpus *sample, double factors[SCOPE_COUNT])
{
    struct cores all;
    list_cores(topology, socket, load, &all);
    struct cpus caches = {};
    int sampled = 0;
    double sampled_load = 0, cached_load = 0, load_where_work_is = 0;
    for (int i = 0; i < all.count; i++) {
        load_where_work_is += all.load[i] * all.load[i] / all.total_load;
        if (cpus_has(sample, all.first_cpu[i])) {
            sampled++;
            sampled_load += all.load[i];
            cpus_add(&caches, topology->l3_of[all.first_cpu[i]]);
        }
    }
    for (int i = 0; i < all.count; i++)
        if (cpus_has(&caches, topology->l3_of[all.first_cpu[i]]))
            cached_load += all.load[i];

    bool fresh = sampled_load >= stale_below * fmin(sampled * load_where_work_is, all.total_load);
    factors[SCOPE_THREAD] = fresh ? all.total_load / sampled_load : NAN;
    factors[SCOPE_L3] = fresh && cached_load > 0 ? all.total_load / cached_load : NAN;
    factors[SCOPE_SOCKET] = 1;
    return fresh;
}
