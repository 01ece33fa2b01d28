#include "learn/network_training.h"

#include "base/clock.h"
#include "learn/descent.h"

#include <stdlib.h>
#include <string.h>

/* With fewer rows than this, a tenth says too little to stop by. */
enum { LEAST_ROWS_TO_STOP_EARLY = 100, ROWS_A_REPORT = 4096 };

static constexpr double save_period_s = 2;

struct training {
    const struct network_recipe *recipe;
    uint32_t seed;
    const struct dataset *dataset;
    const struct means *means;
    int number;
    struct descent *descent;
    int learning_rows; /* the first so many of `rows`; the rest are set aside */
    int *rows, *order;
    float *batch_targets;
    float offsets[MAX_MODEL_FEATURES], scales[MAX_MODEL_FEATURES];
    float target_offset, target_range;
};

/* A constant feature gets the scale 0: nothing was learned of it, so it must not count later. */
static void find_scaling(struct training *training)
{
    const struct dataset *dataset = training->dataset;
    int width = dataset->info.feature_count;
    float *low = training->offsets, *high = training->scales;
    float lowest = dataset->targets[0], highest = lowest;
    memcpy(low, dataset->features, width * sizeof *low);
    memcpy(high, dataset->features, width * sizeof *high);
    for (int row = 0; row < dataset->rows; row++) {
        const float *features = dataset_row(dataset, row);
        for (int i = 0; i < width; i++) {
            low[i] = features[i] < low[i] ? features[i] : low[i];
            high[i] = features[i] > high[i] ? features[i] : high[i];
        }
        lowest = fminf(lowest, dataset->targets[row]);
        highest = fmaxf(highest, dataset->targets[row]);
    }
    for (int i = 0; i < width; i++)
        training->scales[i] = isnormal(high[i] - low[i]) ? 1 / (high[i] - low[i]) : 0;
    training->target_offset = lowest;
    training->target_range = highest - lowest;
}

/* Passes over `count` of the data set's rows, and returns the sum of squared errors. */
static double pass(struct training *training, const int *rows, int count, bool learn)
{
    const struct dataset *dataset = training->dataset;
    double sum = 0, work_a_row = 1.0 / training->recipe->epochs / dataset->rows;
    float range = training->target_range > 0 ? training->target_range : 1;
    for (int done = 0, reported = 0; done < count;) {
        int size = count - done < training->recipe->batch ? count - done : training->recipe->batch;
        for (int b = 0; b < size; b++, done++) {
            const float *features = dataset_row(dataset, rows[done]);
            float *input = descent_input(training->descent, b);
            for (int i = 0, width = dataset->info.feature_count; i < width; i++)
                input[i] = (features[i] - training->offsets[i]) * training->scales[i];
            training->batch_targets[b] =
                (dataset->targets[rows[done]] - training->target_offset) / range;
        }
        sum += descent_run(training->descent, training->batch_targets, size, learn);
        if (done - reported >= ROWS_A_REPORT || done == count) {
            progress_add(training->means->progress, (done - reported) * work_a_row);
            reported = done;
        }
    }
    return sum;
}

/* Returns whether the network is still finite. */
static bool run_epoch(struct training *training)
{
    struct course *course = descent_course(training->descent);
    int count = training->learning_rows, aside = training->dataset->rows - count;
    recipe_shuffle(training->order, count,
                   recipe_stream(training->seed, STREAM_EPOCH, course->epochs++));
    for (int i = 0; i < count; i++)
        training->order[i] = training->rows[training->order[i]];
    double loss = pass(training, training->order, count, true);
    if (aside)
        loss = pass(training, training->rows + count, aside, false);
    course->stale_epochs++;
    if (!aside || loss < course->best_loss) {
        descent_keep(training->descent);
        course->best_loss = loss;
        course->stale_epochs = 0;
    }
    return isfinite(loss);
}

static int save(struct training *training, struct error *error)
{
    struct bytes state = descent_state(training->descent);
    return checkpoint_put(&training->means->checkpoint, "network", training->number, state.data,
                          state.size, error);
}

static void restore(struct training *training)
{
    struct bytes state = descent_state(training->descent), saved;
    if (!checkpoint_get(&training->means->checkpoint, "network", training->number, &saved))
        return;
    const struct course *course = (const struct course *)saved.data;
    if (saved.size == state.size && course->epochs <= training->recipe->epochs) {
        memcpy(state.data, saved.data, state.size);
        progress_skip(training->means->progress, (double)course->epochs / training->recipe->epochs);
    }
    free(saved.data);
}

static struct model *run(struct training *training, bool *diverged, struct error *error)
{
    const struct network_recipe *recipe = training->recipe;
    const struct course *course = descent_course(training->descent);
    int rows = training->dataset->rows;
    bool stops_early = recipe->patience && rows >= LEAST_ROWS_TO_STOP_EARLY;
    training->learning_rows = rows - (stops_early ? rows / 10 : 0);
    recipe_shuffle(training->rows, rows, recipe_stream(training->seed, STREAM_ASIDE, 0));
    find_scaling(training);
    restore(training);

    double saved_s = clock_now();
    while (course->epochs < recipe->epochs &&
           !(stops_early && course->stale_epochs >= recipe->patience)) {
        if ((*diverged = !run_epoch(training))) {
            error_set(error, "the network diverged in epoch %d; lower --rate", course->epochs);
            return nullptr;
        }
        if (course->epochs < recipe->epochs && clock_now() < saved_s + save_period_s)
            continue;
        if (save(training, error) < 0)
            return nullptr;
        saved_s = clock_now();
    }
    progress_skip(training->means->progress, 1 - (double)course->epochs / recipe->epochs);

    struct network network = {training->offsets, training->scales,
                              .output_offset = training->target_offset,
                              .output_scale = training->target_range};
    descent_finish(training->descent, &network);
    return network_to_model(&network, &training->dataset->info, error);
}

struct model *network_train_further(const struct recipe *recipe, const struct dataset *dataset,
                                    const struct means *means, int number, bool *diverged,
                                    struct error *error)
{
    struct network_recipe fitted = recipe->network;
    fitted.batch = fitted.batch < dataset->rows ? fitted.batch : dataset->rows;
    struct training training = {
        &fitted,
        recipe->seed,
        dataset,
        means,
        number,
        descent_create(&fitted, dataset->info.feature_count,
                       recipe_stream(recipe->seed, STREAM_WEIGHTS, 0)),
        .rows = calloc(dataset->rows, sizeof(int)),
        .order = calloc(dataset->rows, sizeof(int)),
        .batch_targets = calloc(fitted.batch, sizeof(float)),
    };
    struct model *model = nullptr;
    *diverged = false;
    if (training.descent && training.rows && training.order && training.batch_targets)
        model = run(&training, diverged, error);
    else
        error_set(error, "there is no memory for this network");
    descent_destroy(training.descent);
    free(training.rows);
    free(training.order);
    free(training.batch_targets);
    return model;
}

struct model *network_train(const struct recipe *recipe, const struct dataset *dataset,
                            const struct means *means, struct error *error)
{
    bool diverged;
    return network_train_further(recipe, dataset, means, -1, &diverged, error);
}

void network_training_forget(const struct checkpoint *checkpoint, int number)
{
    checkpoint_drop(checkpoint, "network", number);
}
