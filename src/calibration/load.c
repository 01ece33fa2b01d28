#include "calibration/load.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct load {
    atomic_bool over;
    int thread_count;
    pthread_t threads[MAX_CPUS];
};

/* Independent sums, in the first-level cache, keep the floating-point units full. */
static void *churn(void *argument)
{
    const struct load *load = argument;
    double values[1024];
    for (int i = 0; i < COUNT_OF(values); i++)
        values[i] = 1.0 / (i + 1);
    /* Whoever reads the meter must not wait behind us. */
    pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){});
    while (!load->over) {
        for (int i = 0; i < COUNT_OF(values); i++)
            values[i] = 3.9 * values[i] * (1 - values[i]) + 1e-9; /* chaotic, so the bits flip */
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    return nullptr;
}

static int start_thread(struct load *load, int cpu)
{
    struct cpus only = {};
    pthread_attr_t attributes;
    cpus_add(&only, cpu);
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof only, (const cpu_set_t *)&only);
    errno = pthread_create(&load->threads[load->thread_count], &attributes, churn, load);
    pthread_attr_destroy(&attributes);
    if (errno)
        return -1;
    pthread_setname_np(load->threads[load->thread_count++], "pcap-mpi-load");
    return 0;
}

struct load *load_create(const struct cpus *cpus, struct error *error)
{
    struct load *load = calloc(1, sizeof *load);
    if (!load)
        error_errno(error, "cannot start the load");
    for (int cpu = 0; load && cpu < MAX_CPUS; cpu++) {
        if (cpus_has(cpus, cpu) && start_thread(load, cpu) < 0) {
            error_errno(error, "cannot run on CPU %d", cpu);
            load_destroy(load);
            return nullptr;
        }
    }
    return load;
}

void load_destroy(struct load *load)
{
    load->over = true;
    for (int i = 0; i < load->thread_count; i++)
        pthread_join(load->threads[i], nullptr);
    free(load);
}
