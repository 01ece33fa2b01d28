#include "learn/validation.h"

#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>

/* Each of these rows costs a prediction for every feature. */
enum { IMPORTANCE_ROWS = 2000 };

/* What a fold yields, in one block of doubles that can be saved. */
struct outcome {
    double constant;
    double values[]; /* the importance of each feature, then a prediction for each tested row */
};

struct run {
    const struct recipe *recipe;
    const struct dataset *dataset;
    const struct folds *folds;
    const struct means *means;
    int first_number;
    struct outcome *outcomes[MAX_FOLDS];
};

static size_t outcome_size(const struct dataset *test)
{
    return sizeof(struct outcome) + (test->info.feature_count + test->rows) * sizeof(double);
}

static int rising(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static int find_median(const struct dataset *dataset, double *median, struct error *error)
{
    float *sorted = calloc(dataset->rows, sizeof *sorted);
    if (!sorted)
        return error_errno(error, "cannot find the median");
    memcpy(sorted, dataset->targets, dataset->rows * sizeof *sorted);
    qsort(sorted, dataset->rows, sizeof *sorted, rising);
    *median = ((double)sorted[(dataset->rows - 1) / 2] + sorted[dataset->rows / 2]) / 2;
    free(sorted);
    return 0;
}

/* Within one application a feature hardly varies, so its stand-ins come from the whole data set. */
static int find_importance(const struct model *model, const struct dataset *test,
                           const struct dataset *whole, struct random random, double *importance,
                           struct error *error)
{
    int rows[IMPORTANCE_ROWS], width = test->info.feature_count;
    int count = (int)fmin(test->rows, ceil((double)IMPORTANCE_ROWS * test->rows / whole->rows));
    for (int i = 0; i < count; i++)
        rows[i] = (int)((int64_t)i * test->rows / count);
    struct dataset *probe = dataset_subset(test, rows, count, error);
    if (!probe)
        return -1;
    double intact = dataset_error(probe, model);
    for (int feature = 0; feature < width; feature++) {
        float *column = probe->features + feature;
        for (int i = 0; i < count; i++)
            column[i * width] =
                dataset_row(whole, (int)random_below(&random, whole->rows))[feature];
        importance[feature] = dataset_error(probe, model) - intact;
        for (int i = 0; i < count; i++)
            column[i * width] = dataset_row(test, rows[i])[feature];
    }
    dataset_destroy(probe);
    return 0;
}

static int test_model(const struct model *model, const struct fold *fold,
                      const struct dataset *whole, struct random random, struct outcome *outcome,
                      struct error *error)
{
    const struct dataset *test = fold->test;
    double *predictions = outcome->values + test->info.feature_count;
    model_predict_rows(model, test->features, test->rows, predictions);
    for (int row = 0; row < test->rows; row++)
        if (!isfinite(predictions[row]))
            return error_set(error,
                             "row %d is so far from the training data that the model "
                             "overflows",
                             test->table_rows[row] + 1);
    if (find_median(fold->training, &outcome->constant, error) < 0)
        return -1;
    return find_importance(model, test, whole, random, outcome->values, error);
}

static int train_and_test(const struct run *run, const struct fold *fold, int index,
                          struct error *error)
{
    struct means means = *run->means;
    const struct checkpoint *checkpoint = &run->means->checkpoint;
    struct outcome *outcome = run->outcomes[index];
    int number = run->first_number + index;
    if (checkpoint_get_into(checkpoint, "fold", number, outcome, outcome_size(fold->test))) {
        progress_skip(means.progress, 1);
        return 0;
    }
    if (checkpoint_within(checkpoint, "training", number, &means.checkpoint, error) < 0)
        return -1;
    struct model *model = recipe_train(run->recipe, fold->training, &means, error);
    struct random random = recipe_stream(run->recipe->seed, STREAM_IMPORTANCE, index);
    int result = model ? test_model(model, fold, run->dataset, random, outcome, error) : -1;
    model_destroy(model);
    if (result < 0 ||
        checkpoint_put(checkpoint, "fold", number, outcome, outcome_size(fold->test), error) < 0)
        return -1;
    checkpoint_remove(&means.checkpoint);
    return 0;
}

static int run_fold(void *context, int index, [[maybe_unused]] int thread, struct error *error)
{
    struct run *run = context;
    struct fold fold;
    int result = fold_make(&fold, run->dataset, run->folds, index, error);
    if (result == 0)
        result = (run->outcomes[index] = malloc(outcome_size(fold.test)))
                     ? train_and_test(run, &fold, index, error)
                     : error_errno(error, "cannot keep the predictions");
    fold_free(&fold);
    return result;
}

/* `fold_of_row` is null if one fold tests every row. */
static int gather(struct validation *validation, const struct dataset *dataset,
                  const int *fold_of_row, struct outcome *const *outcomes, int count,
                  struct error *error)
{
    int width = dataset->info.feature_count, taken[MAX_FOLDS] = {}, tested = 0;
    *validation =
        (struct validation){calloc(dataset->rows, sizeof(double)),
                            calloc(dataset->rows, sizeof(double)), calloc(width, sizeof(double))};
    if (!validation->predictions || !validation->constants || !validation->importance)
        return error_errno(error, "cannot keep the predictions");
    for (int row = 0; row < dataset->rows; row++) {
        int fold = fold_of_row ? fold_of_row[row] : 0;
        bool is_tested = fold >= 0 && fold < count;
        validation->predictions[row] =
            is_tested ? outcomes[fold]->values[width + taken[fold]++] : NAN;
        validation->constants[row] = is_tested ? outcomes[fold]->constant : NAN;
        tested += is_tested;
    }
    for (int fold = 0; fold < count; fold++)
        for (int i = 0; i < width; i++)
            validation->importance[i] += outcomes[fold]->values[i] * taken[fold] / tested;
    return 0;
}

int validation_run(struct validation *validation, const struct recipe *recipe,
                   const struct dataset *dataset, const struct folds *folds,
                   const struct means *means, int first_number, struct error *error)
{
    struct run run = {recipe, dataset, folds, means, first_number, {}};
    /* A forest keeps the threads busy by itself. */
    int threads = recipe->kind == KIND_FOREST ? 1 : means->threads;
    *validation = (struct validation){};
    int result = parallel_run(folds->count, threads, run_fold, &run, error);
    if (result == 0)
        result = gather(validation, dataset, folds->of_row, run.outcomes, folds->count, error);
    for (int fold = 0; fold < folds->count; fold++)
        free(run.outcomes[fold]);
    return result;
}

int validation_of_model(struct validation *validation, const struct model *model,
                        const struct dataset *dataset, uint32_t seed, struct error *error)
{
    struct fold all = {(struct dataset *)dataset, (struct dataset *)dataset};
    struct outcome *outcome = malloc(outcome_size(dataset));
    *validation = (struct validation){};
    if (!outcome)
        return error_errno(error, "cannot keep the predictions");
    int result =
        test_model(model, &all, dataset, recipe_stream(seed, STREAM_IMPORTANCE, 0), outcome, error);
    if (result == 0)
        result = gather(validation, dataset, nullptr, &outcome, 1, error);
    free(outcome);
    return result;
}

void validation_free(struct validation *validation)
{
    free(validation->predictions);
    free(validation->constants);
    free(validation->importance);
}
