/*
 * Stands in for liblikwid on a machine without counters. Each busy CPU of socket s counts s + 1
 * times the rates of the table below. It has LIKWID's quirks, and is steered by:
 *
 *   STANDIN_PROCESSOR  "FAMILY MODEL" (23 49: Zen 2); family 6 is Intel, and 0 is unknown
 *   STANDIN_LAYOUT     "SOCKETS CORES_A_SOCKET CORES_AN_L3 THREADS_A_CORE", numbered as by Linux
 *                      (2 1 1 1: each of two CPUs is a socket)
 *   STANDIN_BUSY       the CPUs that count, such as 0-15 (all)
 *   STANDIN_ACCESS_US  the time that a register access takes (0)
 *   STANDIN_SLOWER     "N FACTOR": accesses take that much longer from the Nth read on
 *   STANDIN_UNKNOWN    events and counters that it lacks, such as "MERGE DFC1"
 *   STANDIN_IN_USE     counters that another tool holds
 *   STANDIN_FAULT      "WHAT WHERE": exit, hang, crash, lock or slow (0.3 s); at init or read
 *   STANDIN_NO_CLOCK   if set, every stretch of counting is said to have been endless
 *   STANDIN_LOG        a file that gets a line for each start, read, stop and finalize
 */
#include "base/clock.h"
#include "base/cpus.h"

#include <errno.h>
#include <likwid.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_GROUPS = 8, MAX_EVENTS = 64, NAME_SIZE = 64 };

/* By a part of the event's name; the first that fits. */
static const struct {
    const char *part;
    double rate;
} rates[] = {
    {"MISP", 4e6},      {"BRANCH", 2e8},       {"INSTR", 2e9},    {"UNHALTED", 2.5e9},
    {"ICACHE_L2", 1e6}, {"ICACHE", 5e8},       {"FILLS", 3e7},    {"DATA_CACHE", 9e8},
    {"FLOPS", 1.5e9},   {"LOADS", 6e8},        {"STORES", 2.5e8}, {"MISS", 5e6},
    {"L3", 2e7},        {"DRAM_CHANNEL", 1e6}, {"MERGE", 7e3},    {"", 1e7},
};

struct event {
    char counter[NAME_SIZE];
    double rate; /* NaN: disabled */
};

static struct group {
    int size;
    struct event events[MAX_EVENTS];
} groups[MAX_GROUPS];

static int group_count, active, cpu_count, cpus[MAX_CPUS], reads;
static int sockets, socket_cores, l3_cores, core_threads;
static bool running;
static double began, last_s;
static struct cpus busy;
static CpuInfo info;

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static int number(const char *name, const char *otherwise, int index)
{
    char *text = (char *)variable(name, otherwise);
    long value = 0;
    for (int i = 0; i <= index; i++)
        value = strtol(text, &text, 10);
    return (int)value;
}

static bool lists(const char *name, const char *word)
{
    char list[512], wanted[NAME_SIZE + 2];
    snprintf(list, sizeof list, " %s ", variable(name, ""));
    snprintf(wanted, sizeof wanted, " %s ", word);
    return strstr(list, wanted);
}

static int suffer_fault(const char *where)
{
    if (!lists("STANDIN_FAULT", where))
        return 0;
    if (lists("STANDIN_FAULT", "exit")) {
        fputs("no access daemon answers\n", stderr);
        exit(EXIT_FAILURE);
    }
    if (lists("STANDIN_FAULT", "crash"))
        raise(SIGKILL);
    if (lists("STANDIN_FAULT", "lock")) {
        fputs("the registers are locked\n", stderr);
        return -ENOLCK;
    }
    clock_sleep(lists("STANDIN_FAULT", "hang") ? INFINITY : 0.3);
    return 0;
}

/* Cores with the same number here share the counter. */
static int domain_of(const struct event *event, int cpu)
{
    int core = cpu % (sockets * socket_cores);
    if (strncmp(event->counter, "PMC", 3) == 0 || strncmp(event->counter, "FIXC", 4) == 0)
        return -1 - cpu;
    return core / (strncmp(event->counter, "CPMC", 4) == 0 ? l3_cores : socket_cores);
}

static bool reports(const struct event *event, int index)
{
    int domain = domain_of(event, cpus[index]);
    for (int before = 0; domain >= 0 && before < index; before++)
        if (domain_of(event, cpus[before]) == domain)
            return false;
    return !isnan(event->rate);
}

/* Takes the time of so many accesses to each register of the active group, and logs it. */
static void access_registers(const char *call, int times)
{
    double each_us = number("STANDIN_ACCESS_US", "0", 0), total_us = 0;
    if (reads >= number("STANDIN_SLOWER", "0 1", 0))
        each_us *= number("STANDIN_SLOWER", "0 1", 1);
    for (int event = 0; each_us > 0 && event < groups[active].size; event++)
        for (int index = 0; index < cpu_count; index++)
            total_us += reports(&groups[active].events[event], index) * times * each_us;
    if (total_us > 0)
        clock_sleep(total_us * 1e-6);
    FILE *log = getenv("STANDIN_LOG") ? fopen(variable("STANDIN_LOG", ""), "ae") : nullptr;
    if (log) {
        fprintf(log, "%s %d cpus %.0f us\n", call, cpu_count, total_us);
        fclose(log);
    }
}

int topology_init()
{
    info.family = number("STANDIN_PROCESSOR", "23 49", 0);
    info.model = number("STANDIN_PROCESSOR", "23 49", 1);
    info.isIntel = info.family == 6;
    info.short_name = info.family ? "standin" : nullptr;
    int *const layout[] = {&sockets, &socket_cores, &l3_cores, &core_threads};
    for (int i = 0; i < COUNT_OF(layout); i++)
        *layout[i] = number("STANDIN_LAYOUT", "2 1 1 1", i);
    return cpus_parse(variable("STANDIN_BUSY", "0-2047"), &busy);
}

CpuInfo_t get_cpuInfo()
{
    return &info;
}

int perfmon_init(int nrThreads, const int *threadsToCpu)
{
    if (!info.short_name)
        abort();
    cpu_count = nrThreads;
    memcpy(cpus, threadsToCpu, nrThreads * sizeof *cpus);
    group_count = active = 0;
    return suffer_fault("init");
}

int perfmon_addEventSet(const char *eventCString)
{
    struct group *group = &groups[group_count];
    int usable = 0, length;
    char name[NAME_SIZE];
    group->size = 0;
    for (struct event *event = group->events;
         sscanf(eventCString, "%63[^:]:%63[^,]%n", name, event->counter, &length) == 2; event++) {
        eventCString += length + (eventCString[length] == ',');
        group->size++;
        int row = 0;
        while (!strstr(name, rates[row].part))
            row++;
        bool refused =
            lists("STANDIN_IN_USE", event->counter) && group_count == 0 && !getenv("LIKWID_FORCE");
        if (refused)
            fprintf(stderr, "register %s is in use\n", event->counter);
        refused |= lists("STANDIN_UNKNOWN", name) || lists("STANDIN_UNKNOWN", event->counter);
        event->rate = refused ? NAN : rates[row].rate;
        usable += !refused;
    }
    return usable ? group_count++ : -EINVAL;
}

int perfmon_setupCounters(int groupId)
{
    active = groupId;
    return running ? -EINVAL : 0;
}

int perfmon_startCounters()
{
    access_registers("start", 4);
    running = true;
    began = clock_now();
    return 0;
}

static int end_stretch(const char *call, int accesses)
{
    if (!running)
        return -EINVAL;
    last_s = clock_now() - began;
    began += last_s;
    access_registers(call, accesses);
    /* The sampler times some reads of its own before it is ready. */
    return ++reads > 8 ? suffer_fault("read") : 0;
}

int perfmon_readCounters()
{
    return end_stretch("read", 1);
}

int perfmon_stopCounters()
{
    int result = end_stretch("stop", 3);
    running = false;
    return result;
}

void perfmon_finalize()
{
    access_registers("finalize", 0);
}

double perfmon_getResult(int groupId, int eventId, [[maybe_unused]] int threadId)
{
    return 0 * groups[groupId].events[eventId].rate;
}

double perfmon_getLastResult(int groupId, int eventId, int threadId)
{
    const struct event *event = &groups[groupId].events[eventId];
    if (!reports(event, threadId))
        return 0;
    int cpu = cpus[threadId], cores = sockets * socket_cores;
    int domain = domain_of(event, cpu), counting = domain < 0 && cpus_has(&busy, cpu);
    for (int other = 0; domain >= 0 && other < cores * core_threads; other++)
        counting += domain_of(event, other) == domain && cpus_has(&busy, other);
    int socket = cpu % cores / socket_cores;
    return event->rate * counting * (socket + 1) * last_s;
}

double perfmon_getLastTimeOfGroup([[maybe_unused]] int groupId)
{
    return getenv("STANDIN_NO_CLOCK") ? INFINITY : last_s;
}
