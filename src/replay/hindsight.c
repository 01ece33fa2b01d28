#include "replay/hindsight.h"

#include <stdlib.h>

/* The budget is dealt out in this many parts. */
enum { PARTS = 100, MAX_TRIES = 6 };

struct cost {
    double time, energy;
};

/* Costs are of the whole job without its noise, with one cap or with one allowance of time. */
struct search {
    const struct job *job;
    double budget;
    double iterations[MAX_STAGES];
    double slowest[MAX_STAGES]; /* the most work in an iteration, uncapped */
    double uncapped_time;
    struct cost costs[MAX_STAGES][PARTS + 1];
    double *caps_w;
};

static struct cost cost_of(const struct search *search, int stage, double *slowest)
{
    const struct job *job = search->job;
    double extra_energy = 0, waiting_w = job->rest_w * job->workload.conditions.nodes;
    *slowest = 0;
    for (int s = 0; s < job->socket_count; s++) {
        struct effort effort =
            job_effort(job, stage, s, search->caps_w[stage * job->socket_count + s]);
        *slowest = fmax(*slowest, effort.work);
        extra_energy += effort.work * (effort.working_w - effort.waiting_w);
        waiting_w += effort.waiting_w;
    }
    double time = job_iteration(job, stage, *slowest), iterations = search->iterations[stage];
    return (struct cost){iterations * time, iterations * (extra_energy + time * waiting_w)};
}

/* For a fixed cap, `part` counts down from the cap found to the floor. */
static void set_caps(struct search *search, enum hindsight kind, int stage, int part)
{
    const struct job *job = search->job;
    const struct workload *workload = &job->workload;
    double allowance = search->budget * search->uncapped_time * part / PARTS;
    double work = search->slowest[stage] + allowance / fmax(search->iterations[stage], 1e-9);
    for (int s = 0; s < job->socket_count; s++)
        search->caps_w[stage * job->socket_count + s] =
            kind == HINDSIGHT_ORACLE
                ? job_cap_for(job, stage, s, work)
                : workload->found_w - (workload->found_w - workload->floor_w) * part / PARTS;
}

static void survey(struct search *search, enum hindsight kind)
{
    const struct job *job = search->job;
    for (int i = 0; i < job->slice_count; i++)
        search->iterations[job->slices[i].stage] += job->slices[i].iterations * job->slices[i].cost;
    for (int stage = 0; stage < job->workload.stage_count; stage++) {
        set_caps(search, HINDSIGHT_FIXED, stage, 0);
        search->uncapped_time += cost_of(search, stage, &search->slowest[stage]).time;
    }
    for (int stage = 0; stage < job->workload.stage_count; stage++) {
        for (int part = 0; part <= PARTS; part++) {
            double slowest;
            set_caps(search, kind, stage, part);
            search->costs[stage][part] = cost_of(search, stage, &slowest);
        }
    }
}

static void choose_fixed(struct search *search, int parts)
{
    int stages = search->job->workload.stage_count, best = 0;
    double least = INFINITY, limit = search->uncapped_time * (1 + search->budget * parts / PARTS);
    for (int part = 0; part <= PARTS; part++) {
        struct cost sum = {};
        for (int stage = 0; stage < stages; stage++) {
            sum.time += search->costs[stage][part].time;
            sum.energy += search->costs[stage][part].energy;
        }
        if (sum.time <= limit && sum.energy < least) {
            least = sum.energy;
            best = part;
        }
    }
    for (int stage = 0; stage < stages; stage++)
        set_caps(search, HINDSIGHT_FIXED, stage, best);
}

/* A knapsack: the least energy of the first stages, for each number of parts that they may use. */
static void choose_oracle(struct search *search, int parts)
{
    int stages = search->job->workload.stage_count, taken[MAX_STAGES][PARTS + 1] = {};
    double least[MAX_STAGES + 1][PARTS + 1] = {};
    for (int stage = 0; stage < stages; stage++) {
        for (int total = 0; total <= parts; total++) {
            least[stage + 1][total] = INFINITY;
            for (int part = 0; part <= total; part++) {
                double energy = least[stage][total - part] + search->costs[stage][part].energy;
                if (energy < least[stage + 1][total]) {
                    least[stage + 1][total] = energy;
                    taken[stage][total] = part;
                }
            }
        }
    }
    for (int stage = stages - 1; stage >= 0; stage--) {
        set_caps(search, HINDSIGHT_ORACLE, stage, taken[stage][parts]);
        parts -= taken[stage][parts];
    }
}

int hindsight_run(const struct job *job, enum hindsight kind, double budget,
                  const struct result *uncapped, struct result *best, struct error *error)
{
    struct search search = {job, budget, .uncapped_time = 0};
    search.caps_w = calloc((size_t)job->workload.stage_count * job->socket_count, sizeof(double));
    if (!search.caps_w)
        return error_errno(error, "cannot search for the best caps");
    survey(&search, kind);

    /* Noise makes sockets with equal work wait for each other, so the plan may need to be shy. */
    *best = *uncapped;
    int status = 0;
    for (int try = 0, parts = PARTS; try < MAX_TRIES && parts >= 0; try++) {
        (kind == HINDSIGHT_ORACLE ? choose_oracle : choose_fixed)(&search, parts);
        struct result result;
        status = run_job(job, &(struct driver){.caps_w = search.caps_w}, &result, error);
        if (status < 0)
            break;
        double excess = result.time / uncapped->time - 1 - budget;
        if (excess <= 1e-9) {
            *best = result.node_energy < best->node_energy ? result : *best;
            break;
        }
        parts -= (int)ceil(fmin(excess / fmax(budget, 1e-9), 2) * PARTS) + try;
    }
    free(search.caps_w);
    return status;
}
