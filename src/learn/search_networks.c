/*
 * ASHA as Ray Tune runs it on one worker: a trial passes a rung if it is in the best quarter of
 * those that reached the rung before it. Here "before" goes by the trials' numbers and not by the
 * clock, so any number of workers reaches the same verdicts. A job is one trial's way up to one
 * rung. It waits for no barrier, only for the verdict, which later trials cannot change.
 */
#include "learn/search.h"

#include "base/common.h"
#include "base/parallel.h"
#include "learn/network_training.h"
#include "learn/scores.h"

#include <stdlib.h>

enum { REDUCTION = 4, GRACE_DIVISOR = 5, MAX_RUNGS = 4 };

struct halving {
    const struct search *search;
    struct scores *scores; /* by rung, then trial: the error, or NaN if it was stopped before */
    struct progress progress;
    struct fold fold;
    int rung_count, epochs[MAX_RUNGS];
    int trial_count, own_count;
};

static int draw(const struct choices *choices, struct random *random)
{
    return choices->values[random_below(random, choices->count)];
}

static struct recipe recipe_of(const struct halving *halving, int trial, int rung)
{
    static const float rates[] = {1e-1F, 1e-2F, 1e-3F, 1e-4F};
    const struct search_space *space = halving->search->space;
    struct recipe recipe = halving->search->recipe;
    struct random random = recipe_stream(recipe.seed, STREAM_TRIAL, trial);
    struct network_recipe *network = &recipe.network;
    *network = (struct network_recipe){.sigmoid = true, .epochs = halving->epochs[rung]};
    network->hidden_count = draw(&space->layer_counts, &random);
    for (int i = 0; i < network->hidden_count; i++)
        network->hidden[i] = draw(&space->widths, &random);
    network->batch = draw(&space->batches, &random);
    network->rate = rates[random_below(&random, COUNT_OF(rates))];
    return recipe;
}

/* The expected work of a job: a weight's update costs about as much as eight rows through it. */
static double work_of(const struct halving *halving, int trial, int rung)
{
    struct network_recipe network = recipe_of(halving, trial, rung).network;
    double weights = 0, inputs = halving->search->dataset->info.feature_count;
    for (int i = 0; i < network.hidden_count; inputs = network.hidden[i++])
        weights += inputs * network.hidden[i];
    int epochs = network.epochs - (rung ? halving->epochs[rung - 1] : 0);
    return weights * (1 + 8.0 / network.batch) * epochs / pow(REDUCTION, rung);
}

/* 1 if the trial passes the rung, else 0. Unless it `waits`, 1 only means that it still may. */
static int passes(struct halving *halving, int trial, int rung, bool waits, struct error *error)
{
    const double *own = scores_await(halving->scores, rung * halving->trial_count + trial, error);
    if (!own || !isfinite(*own))
        return own ? 0 : -1;
    int rivals = 0, better = 0;
    for (int earlier = 0; earlier < trial; earlier++) {
        int job = rung * halving->trial_count + earlier;
        const double *score =
            waits ? scores_await(halving->scores, job, error) : scores_peek(halving->scores, job);
        if (waits && !score)
            return -1;
        rivals += !score || !isnan(*score);
        better += score && *score < *own;
    }
    return better <= rivals / REDUCTION;
}

static int train_to_rung(struct halving *halving, int trial, int rung, double *score,
                         struct error *error)
{
    struct recipe recipe = recipe_of(halving, trial, rung);
    struct means means = {1, nullptr, halving->search->means->checkpoint};
    bool diverged;
    struct model *model =
        network_train_further(&recipe, halving->fold.training, &means, trial, &diverged, error);
    if (!model && !diverged)
        return -1;
    *score = model ? fmin(dataset_error(halving->fold.test, model), INFINITY) : INFINITY;
    model_destroy(model);
    return 0;
}

static int run_job(void *context, int index, [[maybe_unused]] int thread, struct error *error)
{
    struct halving *halving = context;
    const struct crew *crew = halving->search->crew;
    int rung = index / halving->own_count;
    int trial = index % halving->own_count * crew->size + crew->rank;
    int job = rung * halving->trial_count + trial;
    if (scores_peek(halving->scores, job)) {
        progress_skip(&halving->progress, work_of(halving, trial, rung));
        return 0;
    }
    double score = NAN;
    int promoted = rung == 0 ? 1 : passes(halving, trial, rung - 1, true, error);
    if (promoted < 0 || (promoted && train_to_rung(halving, trial, rung, &score, error) < 0) ||
        scores_put(halving->scores, job, &score, error) < 0)
        return scores_give_up(halving->scores, error);
    /* The states of a thousand networks would fill gigabytes. */
    if (rung + 1 == halving->rung_count || !passes(halving, trial, rung, false, error))
        network_training_forget(crew->checkpoint, trial);
    progress_add(&halving->progress, work_of(halving, trial, rung));
    return 0;
}

static int run_jobs(struct halving *halving, struct error *error)
{
    const struct search *search = halving->search;
    double work = 0;
    for (int trial = search->crew->rank; trial < halving->trial_count; trial += search->crew->size)
        for (int rung = 0; rung < halving->rung_count; rung++)
            work += work_of(halving, trial, rung);
    progress_start(&halving->progress, search->crew->rank ? nullptr : "searching", work);
    int result = fold_make(&halving->fold, search->dataset, search->folds, 0, error);
    if (result == 0)
        result = parallel_run(halving->own_count * halving->rung_count, search->means->threads,
                              run_job, halving, error);
    fold_free(&halving->fold);
    progress_end(&halving->progress);
    return result;
}

static int collect(const struct halving *halving, struct search_trials *trials, struct error *error)
{
    trials->count = halving->trial_count;
    if (!(trials->list = calloc(trials->count, sizeof *trials->list)))
        return error_errno(error, "cannot rank the trials");
    for (int rung = 0; rung < halving->rung_count; rung++) {
        int reached = 0;
        for (int trial = 0; trial < trials->count; trial++) {
            const double *score =
                scores_await(halving->scores, rung * trials->count + trial, error);
            if (!score)
                return -1;
            reached += !isnan(*score);
            if (rung == 0 || *score < trials->list[trial].error)
                trials->list[trial] =
                    (struct search_trial){recipe_of(halving, trial, rung), *score};
        }
        say("%d of %d networks reached epoch %d", reached, trials->count, halving->epochs[rung]);
    }
    search_sort(trials);
    return isfinite(trials->list[0].error) ? 0 : error_set(error, "every network diverged");
}

int search_networks(const struct search *search, struct search_trials *trials, struct error *error)
{
    int most = search->space->epochs, count = search->space->trials;
    struct halving halving = {
        .search = search, .trial_count = count, .own_count = crew_share(search->crew, count)};
    for (int epochs = (most + GRACE_DIVISOR - 1) / GRACE_DIVISOR; epochs < most;
         epochs *= REDUCTION)
        halving.epochs[halving.rung_count++] = epochs;
    halving.epochs[halving.rung_count++] = most;

    halving.scores = scores_create(search->crew, halving.rung_count * count, 1, error);
    int result = halving.scores ? run_jobs(&halving, error) : -1;
    if (result == 0 && search->crew->rank == 0)
        result = collect(&halving, trials, error);
    scores_destroy(halving.scores);
    return result;
}
