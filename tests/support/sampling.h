/* A made-up job, and the means to drive a real sampler for it from a scratch directory. */
#pragma once

#include "support/unit.h"

#include "base/clock.h"
#include "base/installation.h"
#include "model/sample.h"
#include "sampler/client.h"

#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Only a failing test waits this long. */
enum { PATIENCE_S = 20 };

static struct sampler_start job;

/* Zen 2, numbered as Linux does: all first threads, then their siblings. No rank yet. */
static inline void describe_node(int sockets, int socket_cores, int l3_cores, int core_threads)
{
    job = (struct sampler_start){
        .protocol = SAMPLER_PROTOCOL,
        .interval_s = 1,
        .topology = {.processor = {"Test", "AuthenticAMD", 23, 49}, .socket_count = sockets},
    };
    int cores = sockets * socket_cores;
    memset(job.topology.core_of, -1, sizeof job.topology.core_of);
    for (int cpu = 0; cpu < cores * core_threads; cpu++) {
        int core = cpu % cores;
        cpus_add(&job.topology.sockets[core / socket_cores].cpus, cpu);
        job.topology.core_of[cpu] = (int16_t)core;
        job.topology.l3_of[cpu] = (int16_t)(core - core % l3_cores);
    }
}

static inline void add_rank(pid_t pid, uint32_t sockets)
{
    job.ranks[job.rank_count++] = (struct sampled_rank){pid, sockets};
}

/* A child that runs `body`, then sleeps until it is killed. */
static inline pid_t fork_rank(void (*body)())
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (chdir("/") == 0 && body)
        body();
    for (;;)
        pause();
}

static inline void end_ranks()
{
    for (int rank = 0; rank < job.rank_count; rank++) {
        kill(job.ranks[rank].pid, SIGKILL);
        waitpid(job.ranks[rank].pid, nullptr, 0);
    }
}

/* The variable that puts the stand-in in liblikwid's place; null in a build without LIKWID. */
static inline char *standin_variable()
{
    static struct path variable;
    variable = path_format("LD_LIBRARY_PATH=%s", installation_path("tests/standin").text);
    return access(installation_companion("pcap-mpi-sampler-likwid").text, X_OK) ? nullptr
                                                                                : variable.text;
}

/* The sampler that works in our directory, or 0. */
static inline pid_t find_sampler()
{
    struct stat here, there;
    assert_int_equal(stat(".", &here), 0);
    glob_t links = {};
    glob("/proc/[0-9]*/cwd", 0, nullptr, &links);
    pid_t found = 0;
    for (size_t i = 0; i < links.gl_pathc; i++) {
        pid_t pid = (pid_t)strtol(links.gl_pathv[i] + strlen("/proc/"), nullptr, 10);
        if (pid != getpid() && stat(links.gl_pathv[i], &there) == 0 &&
            there.st_ino == here.st_ino && there.st_dev == here.st_dev)
            found = pid;
    }
    globfree(&links);
    return found;
}

static inline void await_no_sampler()
{
    for (double deadline = clock_now() + PATIENCE_S; find_sampler(); clock_sleep(0.005))
        assert_true(clock_now() < deadline);
}

static inline struct sampler *start_sampler(char *const environment[], enum sampler_state expected)
{
    struct sampler *sampler = sampler_create(&job, ".", environment);
    assert_non_null(sampler);
    if (sampler_await(sampler, clock_now() + PATIENCE_S) != expected)
        fail_msg("unexpected state; failures: %s", sampler_failure(sampler));
    return sampler;
}

static inline void stop_sampler(struct sampler *sampler)
{
    sampler_destroy(sampler);
    await_no_sampler();
}

static inline struct sampler_reading read_sampler(struct sampler *sampler)
{
    struct sampler_reading reading;
    sampler_read(sampler, &reading, clock_now() + PATIENCE_S);
    return reading;
}

/* Each counter's mean over those of so many readings that have it. */
static inline struct sampler_reading mean_reading(struct sampler *sampler, int reads)
{
    struct sample_mean means[MAX_SOCKETS] = {};
    struct sampler_reading reading = {};
    for (int i = 0; i < reads; i++) {
        reading = read_sampler(sampler);
        for (int socket = 0; socket < MAX_SOCKETS; socket++) {
            struct sample sample = sample_missing();
            memcpy(sample.counters, reading.rates[socket], sizeof sample.counters);
            sample_mean_add(&means[socket], &sample, 1);
        }
    }
    for (int socket = 0; socket < MAX_SOCKETS; socket++) {
        struct sample mean = sample_mean_get(&means[socket]);
        memcpy(reading.rates[socket], mean.counters, sizeof mean.counters);
    }
    return reading;
}

/* Totals of the lines in the stand-in's log. */
struct standin_log {
    int cpus; /* in the latest call */
    double access_s;
    char last_call[16];
};

static inline struct standin_log read_standin_log()
{
    struct standin_log totals = {};
    FILE *file = fopen("log", "re");
    for (char line[80]; file && fgets(line, sizeof line, file);) {
        char *rest = line + strcspn(line, " ");
        snprintf(totals.last_call, sizeof totals.last_call, "%.*s", (int)(rest - line), line);
        totals.cpus = (int)strtol(rest, &rest, 10);
        totals.access_s += 1e-6 * strtod(rest + strlen(" cpus"), nullptr);
    }
    if (file)
        fclose(file);
    return totals;
}
