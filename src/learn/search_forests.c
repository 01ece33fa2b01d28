/*
 * A smaller forest is the first trees of a larger one, so one job serves every number of trees. It
 * tests each tree as it grows and keeps none.
 */
#include "learn/search.h"

#include "base/parallel.h"
#include "learn/scores.h"
#include "learn/tree.h"
#include "model/forest.h"

#include <stdlib.h>

struct grid {
    const struct search *search;
    struct scores *scores; /* sums of absolute errors, one for each number of trees */
    struct progress progress;
    struct fold folds[MAX_SEARCH_FOLDS];
    struct ranks *ranks[MAX_SEARCH_FOLDS];
};

static int shape_count(const struct search_space *space)
{
    return space->depths.count * space->sqrt_features.count;
}

static struct forest_recipe shape_of(const struct search_space *space, int shape, int size)
{
    return (struct forest_recipe){space->trees.values[size],
                                  space->depths.values[shape % space->depths.count],
                                  space->sqrt_features.values[shape / space->depths.count]};
}

static int test_trees(struct grid *grid, const struct fold *fold, struct grower *grower,
                      double *sums, double *errors, struct error *error)
{
    const struct choices *sizes = &grid->search->space->trees;
    const struct dataset *test = fold->test;
    double *predictions = sums + test->rows;
    for (int trees = 0, size = 0; size < sizes->count;) {
        struct bytes tree;
        if (grower_grow(grower, recipe_stream(grid->search->recipe.seed, STREAM_TREE, trees++),
                        &tree, error) < 0)
            return -1;
        struct forest forest = {1, &(uint32_t){}, tree.size / sizeof(struct node),
                                (struct node *)tree.data};
        forest_predict_rows(&forest, test->features, test->info.feature_count, test->rows,
                            predictions);
        free(tree.data);
        for (int row = 0; row < test->rows; row++)
            sums[row] += predictions[row];
        progress_add(&grid->progress, 1.0 / sizes->values[sizes->count - 1]);
        if (trees < sizes->values[size])
            continue;
        for (int row = 0; row < test->rows; row++)
            errors[size] += fabs(sums[row] / trees - test->targets[row]);
        size++;
    }
    return 0;
}

static int run_job(void *context, int index, [[maybe_unused]] int thread, struct error *error)
{
    struct grid *grid = context;
    const struct search *search = grid->search;
    int job = index * search->crew->size + search->crew->rank, fold = job % search->folds->count;
    if (scores_peek(grid->scores, job)) {
        progress_skip(&grid->progress, 1);
        return 0;
    }
    struct forest_recipe recipe = shape_of(search->space, job / search->folds->count, 0);
    struct grower *grower =
        grower_create(grid->ranks[fold], grid->folds[fold].training->targets, &recipe);
    double *sums = calloc(grid->folds[fold].test->rows, 2 * sizeof *sums), errors[MAX_CHOICES] = {};
    int result = grower && sums ? test_trees(grid, &grid->folds[fold], grower, sums, errors, error)
                                : error_errno(error, "cannot grow trees on %d threads",
                                              search->means->threads);
    grower_destroy(grower);
    free(sums);
    return result < 0 ? -1 : scores_put(grid->scores, job, errors, error);
}

static int run_jobs(struct grid *grid, int jobs, struct error *error)
{
    const struct search *search = grid->search;
    int threads = search->means->threads, result = 0;
    for (int i = 0; i < search->folds->count && result == 0; i++)
        if (fold_make(&grid->folds[i], search->dataset, search->folds, i, error) < 0 ||
            !(grid->ranks[i] = ranks_create(grid->folds[i].training, threads, error)))
            result = -1;
    int own = crew_share(search->crew, jobs);
    progress_start(&grid->progress, search->crew->rank ? nullptr : "searching", own);
    if (result == 0)
        result = parallel_run(own, threads, run_job, grid, error);
    progress_end(&grid->progress);
    for (int i = 0; i < search->folds->count; i++) {
        fold_free(&grid->folds[i]);
        ranks_destroy(grid->ranks[i]);
    }
    return result;
}

static int collect(const struct grid *grid, int jobs, struct search_trials *trials,
                   struct error *error)
{
    const struct search *search = grid->search;
    int sizes = search->space->trees.count;
    trials->count = shape_count(search->space) * sizes;
    if (!(trials->list = calloc(trials->count, sizeof *trials->list)))
        return error_errno(error, "cannot rank the trials");
    for (int job = 0; job < jobs; job++) {
        const double *errors = scores_await(grid->scores, job, error);
        if (!errors)
            return -1;
        for (int size = 0, shape = job / search->folds->count; size < sizes; size++) {
            struct search_trial *trial = &trials->list[shape * sizes + size];
            trial->recipe = search->recipe;
            trial->recipe.forest = shape_of(search->space, shape, size);
            trial->error += errors[size] / search->dataset->rows;
        }
    }
    search_sort(trials);
    return 0;
}

int search_forests(const struct search *search, struct search_trials *trials, struct error *error)
{
    int jobs = shape_count(search->space) * search->folds->count;
    struct grid grid = {.search = search,
                        .scores =
                            scores_create(search->crew, jobs, search->space->trees.count, error)};
    int result = grid.scores ? run_jobs(&grid, jobs, error) : -1;
    if (result == 0 && search->crew->rank == 0)
        result = collect(&grid, jobs, trials, error);
    scores_destroy(grid.scores);
    return result;
}
