#include "learn/evaluation.h"

#include "base/common.h"
#include "learn/curves.h"
#include "learn/validation.h"

#include <stdlib.h>

enum { SHUFFLED_PARTS = 4 };

struct context {
    const struct evaluation *evaluation;
    const struct dataset *dataset;
    struct curves curves;
};

/* Sums over the rows that were tested. */
struct score {
    int rows, costed_rows, overshooting_rows;
    double error, saving, regret, worst_overshoot;
};

static void score_row(const struct context *context, int row, double prediction,
                      struct score *score)
{
    if (isnan(prediction))
        return;
    score->rows++;
    score->error += fabs(prediction - context->dataset->targets[row]);
    struct cost cost;
    if (!curves_cost(&context->curves, context->dataset->table_rows[row], prediction,
                     context->evaluation->budget, &cost))
        return;
    score->costed_rows++;
    score->saving += cost.saving;
    score->regret += cost.regret;
    score->overshooting_rows += cost.overshoot > 0;
    score->worst_overshoot = fmax(score->worst_overshoot, cost.overshoot);
}

/* JSON has no NaN: a figure without rows is left out. */
static json_t *score_json(const struct score *score)
{
    double percent = score->costed_rows ? 100.0 / score->costed_rows : NAN;
    return json_pack("{s:i,s:o*,s:o*,s:o*,s:o*,s:o*}", "rows", score->rows, "mae",
                     json_real(score->error / score->rows), "saving_percent",
                     json_real(score->saving * percent), "regret_percent",
                     json_real(score->regret * percent), "overshoot_rows_percent",
                     json_real(score->overshooting_rows * percent), "worst_overshoot_percent",
                     json_real(score->costed_rows ? 100 * score->worst_overshoot : NAN));
}

struct miss {
    int group;
    double error;
};

static int by_group_and_error(const void *left, const void *right)
{
    const struct miss *a = left, *b = right;
    return a->group != b->group ? a->group - b->group
                                : (a->error > b->error) - (a->error < b->error);
}

/* For a box plot; `misses` are in order. */
static json_t *error_quantiles(const struct miss *misses, int count)
{
    static const double shares[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    json_t *quantiles = json_array();
    for (int i = 0; i < COUNT_OF(shares); i++)
        json_array_append_new(quantiles, json_real(misses[lround(shares[i] * (count - 1))].error));
    return quantiles;
}

static json_t *by_application(const struct context *context, const double *predictions)
{
    const struct groups *groups = context->evaluation->groups;
    struct score *scores = calloc(groups->count + 1, sizeof *scores);
    struct miss *misses = calloc(context->dataset->rows, sizeof *misses);
    json_t *list = scores && misses ? json_object() : nullptr;
    int tested = 0, failed = 0;
    for (int row = 0; list && groups->count && row < context->dataset->rows; row++) {
        score_row(context, row, predictions[row], &scores[groups->of_row[row]]);
        if (!isnan(predictions[row]))
            misses[tested++] = (struct miss){
                groups->of_row[row], fabs(predictions[row] - context->dataset->targets[row])};
    }
    if (list)
        qsort(misses, tested, sizeof *misses, by_group_and_error);
    for (int group = 0, first = 0; list && group < groups->count; first += scores[group++].rows) {
        if (!scores[group].rows)
            continue;
        json_t *score = score_json(&scores[group]);
        json_object_set_new(score, "error_quantiles",
                            error_quantiles(misses + first, scores[group].rows));
        failed |= json_object_set_new(list, groups->names[group], score);
    }
    free(misses);
    free(scores);
    if (!failed)
        return list;
    json_decref(list);
    return nullptr;
}

static int most_important_first(const void *left, const void *right, void *importance)
{
    int i = *(const int *)left, j = *(const int *)right;
    double a = ((const double *)importance)[i], b = ((const double *)importance)[j];
    return a != b ? (a < b) - (a > b) : i - j;
}

static json_t *by_feature(const struct model_info *info, double *importance)
{
    int order[MAX_MODEL_FEATURES];
    for (int i = 0; i < info->feature_count; i++)
        order[i] = i;
    qsort_r(order, info->feature_count, sizeof *order, most_important_first, importance);
    json_t *list = json_object();
    for (int i = 0; i < info->feature_count; i++)
        json_object_set_new(list, info->feature_names[order[i]], json_real(importance[order[i]]));
    return list;
}

static int add_test(const struct context *context, json_t *report, const char *name, int folds,
                    const struct validation *validation, struct error *error)
{
    struct score model = {}, constant = {};
    for (int row = 0; row < context->dataset->rows; row++) {
        score_row(context, row, validation->predictions[row], &model);
        score_row(context, row, validation->constants[row], &constant);
    }
    json_t *test = json_pack("{s:i,s:o,s:o,s:o,s:o}", "folds", folds, "model", score_json(&model),
                             "constant", score_json(&constant), "applications",
                             by_application(context, validation->predictions), "importance",
                             by_feature(&context->dataset->info, validation->importance));
    if (json_object_set_new(report, name, test) < 0)
        return error_set(error, "the name of an application is not in UTF-8");
    return 0;
}

static json_t *begin(struct context *context, const char *kind, bool simulated, struct error *error)
{
    const struct evaluation *evaluation = context->evaluation;
    const struct dataset *dataset = context->dataset;
    if (curves_find(&context->curves, evaluation->table, dataset->info.target, error) < 0)
        return nullptr;
    json_t *report = json_pack("{s:s,s:s,s:i,s:b,s:f}", "kind", kind, "target",
                               dataset->info.target, "rows", dataset->rows, "simulated", simulated,
                               "budget_percent", 100 * evaluation->budget);
    if (!report)
        error_set(error, "the name of the target is not in UTF-8");
    return report;
}

static json_t *end(json_t *report, int result)
{
    if (result == 0)
        return report;
    json_decref(report);
    return nullptr;
}

static int test_folds(const struct context *context, json_t *report, const char *name,
                      const struct folds *folds, const struct recipe *recipe,
                      const struct means *means, int first_number, struct error *error)
{
    if (!folds->count)
        return 0;
    struct validation validation;
    int result =
        validation_run(&validation, recipe, context->dataset, folds, means, first_number, error);
    if (result == 0)
        result = add_test(context, report, name, folds->count, &validation, error);
    validation_free(&validation);
    return result;
}

json_t *evaluation_of_recipe(const struct evaluation *evaluation, const struct recipe *recipe,
                             const struct means *means, struct error *error)
{
    const struct dataset *dataset = evaluation->dataset;
    struct context context = {.evaluation = evaluation, .dataset = dataset};
    struct folds shuffled = {}, left_out = {};
    json_t *report = begin(&context, recipe->kind == KIND_FOREST ? "forest" : "mlp",
                           dataset->info.simulated, error);
    int result =
        report ? folds_shuffled(&shuffled, dataset->rows, SHUFFLED_PARTS, 1, recipe->seed, error)
               : -1;
    if (result == 0 && evaluation->groups->count > 1)
        result = folds_grouped(&left_out, dataset->rows, evaluation->groups, evaluation->most_folds,
                               error);
    else if (result == 0)
        say("the table tells no applications apart, so there is only the shuffled figure, which "
            "flatters; --group names their column");

    struct progress progress;
    struct means shown = *means;
    progress_start(shown.progress = &progress, "evaluating", left_out.count + shuffled.count);
    if (result == 0)
        result = test_folds(&context, report, "left_out", &left_out, recipe, &shown, 1, error);
    if (result == 0)
        result = test_folds(&context, report, "shuffled", &shuffled, recipe, &shown, 0, error);
    progress_end(&progress);
    free(shuffled.of_row);
    free(left_out.of_row);
    return end(report, result);
}

json_t *evaluation_of_model(const struct evaluation *evaluation, const struct model *model,
                            uint32_t seed, struct error *error)
{
    const struct model_info *info = model_info(model);
    struct context context = {.evaluation = evaluation, .dataset = evaluation->dataset};
    struct validation validation = {};
    json_t *report =
        begin(&context, info->kind, info->simulated || context.dataset->info.simulated, error);
    int result =
        report ? validation_of_model(&validation, model, context.dataset, seed, error) : -1;
    if (result == 0)
        result = add_test(&context, report, "given", 1, &validation, error);
    validation_free(&validation);
    return end(report, result);
}
