#include "replay/job.h"

#include <stdlib.h>

/* A rank that spins in MPI draws this share of what it draws at work, if its cap allows. */
static constexpr double spinning_draw = 0.8;

/* In intervals. */
static constexpr double wander_memory = 20;

static void draw_chips(struct job *job, struct random *random)
{
    const struct conditions *conditions = &job->workload.conditions;
    for (int s = 0; s < job->socket_count; s++) {
        /* The first node has both extremes of the imbalance. */
        double lighter = s < NODE_SOCKETS ? s : random_between(random, 0, 1);
        job->chips[s] = (struct chip){1 + conditions->chip_spread * random_normal(random),
                                      1 - conditions->imbalance * lighter};
    }
}

static void draw_slices(struct job *job, struct random *random)
{
    const struct workload *workload = &job->workload;
    const struct conditions *conditions = &workload->conditions;
    int stage = 0;
    double time = 0, stage_end = workload->stages[0].length * random_between(random, 0.5, 1);
    double wander = conditions->wander * random_normal(random);
    while (time < conditions->intervals) {
        if (time >= stage_end) {
            stage = (stage + 1) % workload->stage_count;
            stage_end = time + workload->stages[stage].length * random_between(random, 0.8, 1.2);
        }
        double iteration = workload->stages[stage].iteration, length = fmax(iteration, 1);
        double kept = exp(-length / wander_memory);
        wander = kept * wander + conditions->wander * sqrt(1 - kept * kept) * random_normal(random);
        double cost = exp(wander + conditions->noise * random_normal(random));
        cost *= 1 + conditions->drift * time / conditions->intervals;
        if (random_between(random, 0, 1) < conditions->outliers)
            cost *= random_between(random, 1.3, 2);
        /* The drift changes how many iterations fill a slice, not how long the job is. */
        double iterations =
            length / iteration / (1 + conditions->drift * time / conditions->intervals);
        job->slices[job->slice_count++] =
            (struct slice){stage, time < conditions->start_up, iterations, cost};
        time += length;
    }
}

struct job *job_create(const struct workload *workload, uint64_t seed, double rest_w)
{
    struct job *job = calloc(1, sizeof *job);
    if (!job)
        return nullptr;
    job->workload = *workload;
    job->seed = seed;
    job->rest_w = isnan(rest_w) ? NODE_SOCKETS * workload->found_w / 3 : rest_w;
    job->socket_count = NODE_SOCKETS * workload->conditions.nodes;
    job->chips = calloc(job->socket_count, sizeof *job->chips);
    job->slices = calloc((size_t)workload->conditions.intervals + 1, sizeof *job->slices);
    if (!job->chips || !job->slices) {
        job_destroy(job);
        return nullptr;
    }
    struct random random = {seed};
    draw_slices(job, &random);
    draw_chips(job, &random);
    return job;
}

void job_destroy(struct job *job)
{
    if (job) {
        free(job->chips);
        free(job->slices);
    }
    free(job);
}

static double usual_work(const struct job *job, int stage, int socket)
{
    const struct stage *code = &job->workload.stages[stage];
    return code->iteration * (1 - code->communication) * job->chips[socket].load;
}

struct effort job_effort(const struct job *job, int stage, int socket, double cap_w)
{
    const struct sweep *sweep = &job->workload.stages[stage].sweep;
    double need = job->chips[socket].need;
    struct sweep_point point = sweep_at(sweep, cap_w / need);
    double spinning_w = spinning_draw * sweep->power_w[SWEEP_STEPS];
    return (struct effort){usual_work(job, stage, socket) * point.time, need * point.power_w,
                           need * (point.power_w < spinning_w ? point.power_w : spinning_w)};
}

double job_cap_for(const struct job *job, int stage, int socket, double work)
{
    const struct workload *workload = &job->workload;
    double cap_w = job->chips[socket].need * sweep_cap_for(&workload->stages[stage].sweep,
                                                           work / usual_work(job, stage, socket));
    return fmax(workload->floor_w, fmin(cap_w, workload->found_w));
}

double job_iteration(const struct job *job, int stage, double work)
{
    const struct stage *code = &job->workload.stages[stage];
    return work + code->iteration * code->communication;
}
