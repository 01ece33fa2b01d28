#include "model/estimator.h"

#include "base/file.h"
#include "model/features.h"
#include "model/model.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* The figures on offer: the features, then each counter a second, then each a cycle. */
enum {
    PER_SECOND = FEATURE_COUNT,
    PER_CYCLE = PER_SECOND + COUNTER_COUNT,
    FIGURE_COUNT = PER_CYCLE + COUNTER_COUNT,
};

/* An estimate outside this range is in another unit, or far from the training data. */
static constexpr double least_w = 1;
static constexpr double most_w = 2000;

struct memory {
    double counters[COUNTER_COUNT];
    long counted_in[COUNTER_COUNT]; /* the number of the interval, from 1 */
    long intervals;
};

struct estimator {
    struct model *model;
    int inputs[FIGURE_COUNT]; /* which figure each of the model's inputs is */
    bool needs_extra_sets;
    struct memory sockets[MAX_SOCKETS];
};

static int find_figure(const char *name)
{
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        if (strcasecmp(name, path_format("%s_per_s", counter_names[counter]).text) == 0)
            return PER_SECOND + counter;
        if (strcasecmp(name, path_format("%s_per_cycle", counter_names[counter]).text) == 0)
            return PER_CYCLE + counter;
    }
    return strcasecmp(name, "power_w") == 0 ? -1 : feature_find(name);
}

static int connect_inputs(struct estimator *estimator, struct error *error)
{
    const struct model_info *info = model_info(estimator->model);
    for (int i = 0; i < info->feature_count; i++) {
        const int figure = find_figure(info->feature_names[i]);
        if (figure < 0 || i == FIGURE_COUNT)
            return error_set(error, "needs '%s', which a job does not measure",
                             info->feature_names[i]);
        estimator->inputs[i] = figure;
        estimator->needs_extra_sets |= (figure - PER_SECOND) % COUNTER_COUNT >= FIRST_EXTRA_COUNTER;
    }
    return 0;
}

static int check(const struct model_info *info, const struct topology *topology,
                 struct error *error)
{
    if (fnmatch("@(*power*_w|*_j_per_s)", info->target, FNM_CASEFOLD | FNM_EXTMATCH) != 0)
        return error_set(error,
                         "predicts '%s', not watts; fit it to power_w, or to energy_j with "
                         "--per-second",
                         info->target);
    if (info->simulated && !topology->simulated)
        return error_set(error, "is of a simulated node, and this one is real");
    if (info->cpu[0] && strcasecmp(info->cpu, topology->processor.name) != 0)
        return error_set(error, "is of the CPU '%s', not '%s'", info->cpu,
                         topology->processor.name);
    return 0;
}

struct estimator *estimator_create(const char *path, const struct topology *topology,
                                   struct error *error)
{
    struct estimator *estimator = calloc(1, sizeof *estimator);
    if (!estimator) {
        error_errno(error, "cannot load %s", path);
        return nullptr;
    }
    if ((estimator->model = model_load(path, error))) {
        if (check(model_info(estimator->model), topology, error) == 0 &&
            connect_inputs(estimator, error) == 0)
            return estimator;
        error_set(error, "the power model %s %s", path, error->text);
    }
    estimator_destroy(estimator);
    return nullptr;
}

void estimator_destroy(struct estimator *estimator)
{
    if (estimator)
        model_destroy(estimator->model);
    free(estimator);
}

bool estimator_needs_extra_sets(const struct estimator *estimator)
{
    return estimator->needs_extra_sets;
}

/* Fills the gaps in `counters` from earlier intervals. */
static void recall(struct memory *memory, double counters[COUNTER_COUNT])
{
    memory->intervals++;
    for (int c = 0; c < COUNTER_COUNT; c++) {
        if (!isnan(counters[c])) {
            memory->counters[c] = counters[c];
            memory->counted_in[c] = memory->intervals;
        } else if (memory->counted_in[c] &&
                   memory->intervals - memory->counted_in[c] <= ESTIMATOR_MEMORY) {
            counters[c] = memory->counters[c];
        }
    }
}

static void compute_figures(const struct sample *sample, double figures[FIGURE_COUNT])
{
    const double cycles = sample->counters[COUNTER_CYCLES];
    features_compute(sample, figures);
    for (int c = 0; c < COUNTER_COUNT; c++) {
        figures[PER_SECOND + c] = sample->counters[c];
        figures[PER_CYCLE + c] = cycles == 0 ? 0 : sample->counters[c] / cycles;
    }
}

double estimator_watts(struct estimator *estimator, int socket, const struct sample *interval,
                       struct error *why_not)
{
    const struct model_info *info = model_info(estimator->model);
    struct memory *memory = &estimator->sockets[socket];
    struct sample sample = *interval;
    double figures[FIGURE_COUNT];
    float inputs[FIGURE_COUNT];
    recall(memory, sample.counters);
    compute_figures(&sample, figures);
    for (int i = 0; i < info->feature_count; i++) {
        inputs[i] = (float)figures[estimator->inputs[i]];
        if (isfinite(inputs[i]))
            continue;
        if (memory->intervals > ESTIMATOR_MEMORY)
            error_set(why_not, "the power model needs %s, which is not measured here",
                      info->feature_names[i]);
        return NAN;
    }

    /* A model of uncapped runs overrates a slowed clock, but a cap that binds is drawn in full. */
    const double watts = model_predict(estimator->model, inputs);
    if (watts >= least_w && watts <= most_w)
        return fmin(watts, sample.cap_w);
    error_set(why_not, "the power model gives %g W for a socket", watts);
    return NAN;
}
