#include "replay/contest.h"

#include "base/parallel.h"
#include "replay/golden.h"
#include "replay/hindsight.h"

#include <stdlib.h>

/* The deviation of advice, as a share of the cap found. Fair is the thesis's: 24 W of 200. */
static const double advice_error[] = {[ADVICE_GOOD] = 0.025, [ADVICE_FAIR] = 0.12};

/* Seeds of different workloads must not give the same luck. */
static uint64_t mix_seed(const char *name, uint64_t seed)
{
    for (; *name; name++)
        seed = random_bits(&(struct random){seed + (unsigned char)*name});
    return seed;
}

static struct job *prepare(const struct workload *original, const struct rules *rules,
                           uint64_t seed, struct error *error)
{
    struct workload workload = *original;
    struct random random = {mix_seed(workload.name, seed)};
    if (workload.draw)
        workload.draw(&workload, &random);
    struct conditions *conditions = &workload.conditions;
    conditions->nodes = isnan(rules->nodes) ? conditions->nodes : (int)rules->nodes;
    conditions->intervals = isnan(rules->intervals) ? conditions->intervals : rules->intervals;
    conditions->noise = isnan(rules->noise) ? conditions->noise : rules->noise;
    struct job *job = job_create(&workload, random_bits(&random), rules->rest_w);
    if (!job)
        error_errno(error, "cannot set up %s", workload.name);
    return job;
}

/* Wrong advice is the end of the range that lies farther from the truth. */
static void advise(const struct workload *workload, enum advice advice, uint64_t seed,
                   double caps_w[MAX_STAGES])
{
    struct random random = {seed + 1};
    for (int stage = 0; stage < workload->stage_count; stage++) {
        double cap_w = fmax(sweep_cap_for(&workload->stages[stage].sweep, 1.05), workload->floor_w);
        if (advice != ADVICE_WRONG)
            caps_w[stage] =
                cap_w + advice_error[advice] * workload->found_w * random_normal(&random);
        else if (cap_w - workload->floor_w > workload->found_w - cap_w)
            caps_w[stage] = workload->floor_w;
        else
            caps_w[stage] = workload->found_w;
    }
}

static int run_policy(const struct job *job, const struct rules *rules, struct driver driver,
                      struct result *result, struct error *error)
{
    struct settings settings;
    settings_default(&settings);
    settings.slowdown_percent = rules->budget_percent;
    settings.base_power_w = job->rest_w;
    settings.interval_s = job->workload.conditions.interval_s;
    settings.characterise_s *= settings.interval_s;
    settings.hold_s *= settings.interval_s;
    driver.settings = &settings;

    double advice_w[MAX_STAGES];
    enum advice advice = rules->advice;
    if (advice == ADVICE_NONE && driver.policy == &predict_policy)
        advice = ADVICE_FAIR;
    if (advice != ADVICE_NONE) {
        advise(&job->workload, advice, job->seed, advice_w);
        driver.advice_w = advice_w;
    }
    return run_job(job, &driver, result, error);
}

static int run_contestant(const struct job *job, const struct rules *rules, enum contestant who,
                          const struct result *uncapped, struct result *result, struct error *error)
{
    static const struct policy_ops *const policies[CONTESTANT_COUNT] = {
        [PREDICT] = &predict_policy, [GOLDEN] = &golden_policy, [AUTO] = &auto_policy};
    if (policies[who])
        return run_policy(job, rules, (struct driver){.policy = policies[who]}, result, error);
    return hindsight_run(job, who == ORACLE ? HINDSIGHT_ORACLE : HINDSIGHT_FIXED,
                         rules->budget_percent / 100, uncapped, result, error);
}

static void check_interval(struct score *score, struct estimate estimate, double truth)
{
    if (isnan(estimate.percent))
        return;
    score->intervals++;
    score->covering += estimate.low <= truth + 1e-6 && truth - 1e-6 <= estimate.high;
}

static void judge(struct score *score, const struct rules *rules, enum contestant who,
                  const struct result *uncapped, const struct result *result)
{
    double saving = 100 * (1 - result->socket_energy / uncapped->socket_energy);
    double node_saving = 100 * (1 - result->node_energy / uncapped->node_energy);
    double slowdown = 100 * (result->time / uncapped->time - 1);
    score->saving[who] += rules->sockets_only ? saving : node_saving;
    score->slowdown[who] += slowdown;
    if (who != AUTO)
        return;
    score->overshoots += slowdown > rules->budget_percent + 0.5;
    check_interval(score, result->outcome.saving, saving);
    check_interval(score, result->outcome.node_saving, node_saving);
    check_interval(score, result->outcome.slowdown, slowdown);
}

static int run_seed(const struct workload *workload, const struct rules *rules, uint64_t seed,
                    struct score *score, struct error *error)
{
    struct job *job = prepare(workload, rules, seed, error);
    if (!job)
        return -1;
    struct result uncapped, result;
    int status = run_job(job, &(struct driver){}, &uncapped, error);
    for (int who = rules->rivals ? 0 : AUTO; who < CONTESTANT_COUNT && status == 0; who++) {
        status = run_contestant(job, rules, who, &uncapped, &result, error);
        if (status == 0)
            judge(score, rules, who, &uncapped, &result);
    }
    score->runs++;
    score->uncapped_w += uncapped.socket_energy / uncapped.time / job->socket_count;
    job_destroy(job);
    return status;
}

struct series {
    const struct workload *workload;
    const struct rules *rules;
    struct score *scores; /* one for each seed, so that their sum does not depend on the threads */
};

static int run_in_series(void *context, int index, [[maybe_unused]] int thread, struct error *error)
{
    const struct series *series = context;
    return run_seed(series->workload, series->rules, index + 1, &series->scores[index], error);
}

int contest_run(const struct workload *workload, const struct rules *rules, int seeds, int threads,
                struct score *score, struct error *error)
{
    struct series series = {workload, rules, calloc(seeds, sizeof *series.scores)};
    if (!series.scores)
        return error_errno(error, "cannot keep the scores of %d seeds", seeds);
    int status = parallel_run(seeds, threads, run_in_series, &series, error);
    for (int i = 0; i < seeds; i++)
        score_add(score, &series.scores[i]);
    free(series.scores);
    return status;
}

int contest_trace(const struct workload *workload, const struct rules *rules, uint64_t seed,
                  FILE *out, struct error *error)
{
    struct job *job = prepare(workload, rules, seed, error);
    if (!job)
        return -1;
    struct result result;
    int status =
        run_policy(job, rules, (struct driver){&auto_policy, .trace = out}, &result, error);
    job_destroy(job);
    return status;
}

void score_add(struct score *sum, const struct score *part)
{
    sum->runs += part->runs;
    sum->uncapped_w += part->uncapped_w;
    for (int who = 0; who < CONTESTANT_COUNT; who++) {
        sum->saving[who] += part->saving[who];
        sum->slowdown[who] += part->slowdown[who];
    }
    sum->overshoots += part->overshoots;
    sum->intervals += part->intervals;
    sum->covering += part->covering;
}
