#include "learn/dataset.h"

#include "base/bytes.h"
#include "learn/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_ONCE = 2048 };

/* Far above any count of events, and so far below FLT_MAX that a difference cannot overflow. */
static constexpr double largest_number = 1e37;

static struct dataset *allocate(const struct model_info *info, int rows, struct error *error)
{
    size_t width = info->feature_count;
    struct dataset *dataset = calloc(1, sizeof *dataset + width * sizeof(char *));
    if (dataset) {
        *dataset = (struct dataset){*info, rows, bytes_allocate(rows * width * sizeof(float)),
                                    calloc(rows, sizeof(float)), calloc(rows, sizeof(int))};
        dataset->info.feature_names =
            memcpy(dataset + 1, info->feature_names, width * sizeof(char *));
        if (dataset->features && dataset->targets && dataset->table_rows)
            return dataset;
    }
    error_set(error, "there is no memory for %d rows of %zu features", rows, width);
    dataset_destroy(dataset);
    return nullptr;
}

void dataset_destroy(struct dataset *dataset)
{
    if (!dataset)
        return;
    free(dataset->features);
    free(dataset->targets);
    free(dataset->table_rows);
    free(dataset);
}

/* Turns columns of doubles into rows of floats. */
static int copy_columns(const struct table *table, const int *columns, int width, float *out,
                        struct error *error)
{
    const double *numbers[MAX_MODEL_FEATURES];
    for (int i = 0; i < width; i++)
        if (!(numbers[i] = table_numbers(table, columns[i], error)))
            return -1;
    for (int row = 0, rows = table_rows(table); row < rows; row++) {
        for (int i = 0; i < width; i++) {
            if (fabs(numbers[i][row]) > largest_number)
                return error_set(error, "%s: line %d: %g in column '%s' is beyond the limit of %g",
                                 table_path(table), table_line(table, row), numbers[i][row],
                                 table_name(table, columns[i]), largest_number);
            *out++ = (float)numbers[i][row];
        }
    }
    return 0;
}

static struct dataset *from_columns(const struct table *table, const struct model_info *info,
                                    const int *columns, int target, struct error *error)
{
    struct dataset *dataset = allocate(info, table_rows(table), error);
    if (!dataset)
        return nullptr;
    for (int row = 0; row < dataset->rows; row++)
        dataset->table_rows[row] = row;
    if (copy_columns(table, columns, info->feature_count, dataset->features, error) == 0 &&
        (target < 0 || copy_columns(table, &target, 1, dataset->targets, error) == 0))
        return dataset;
    dataset_destroy(dataset);
    return nullptr;
}

int dataset_gap(const struct dataset *dataset, int row)
{
    const float *features = dataset_row(dataset, row);
    for (int i = 0; i < dataset->info.feature_count; i++)
        if (isnan(features[i]))
            return i;
    return -1;
}

static void copy_row(struct dataset *to, int row, const struct dataset *from, int source)
{
    size_t width = from->info.feature_count;
    memmove(to->features + row * width, dataset_row(from, source), width * sizeof(float));
    to->targets[row] = from->targets[source];
    to->table_rows[row] = from->table_rows[source];
}

static int drop_gaps(struct dataset *dataset, const struct table *table, struct error *error)
{
    /* By feature, after those of the target. */
    int gaps[MAX_MODEL_FEATURES + 1] = {}, first_row[MAX_MODEL_FEATURES + 1] = {};
    int kept = 0, worst = 0;
    for (int row = 0; row < dataset->rows; row++) {
        int gap = dataset_gap(dataset, row) + 1;
        if (!gap && !isnan(dataset->targets[row])) {
            if (kept++ < row)
                copy_row(dataset, kept - 1, dataset, row);
            continue;
        }
        if (gaps[gap]++ == 0)
            first_row[gap] = row;
        worst = gaps[gap] > gaps[worst] ? gap : worst;
    }
    int dropped = dataset->rows - kept, all = dataset->rows;
    dataset->rows = kept;
    if (!dropped)
        return 0;
    error_set(error, "%d of %d rows have an empty cell, as column '%s' has on line %d", dropped,
              all, worst ? dataset->info.feature_names[worst - 1] : dataset->info.target,
              table_line(table, first_row[worst]));
    if (!kept || dropped - gaps[0] > kept)
        return error_set(error, "%s: %s%s", table_path(table), error->text,
                         worst ? "; choose fuller columns with --features" : "");
    say("%s: %s; they are left out", table_path(table), error->text);
    return 0;
}

struct dataset *dataset_create(struct table *table, const struct selection *selection,
                               struct error *error)
{
    int columns[MAX_MODEL_FEATURES], target = -1;
    const char *names[MAX_MODEL_FEATURES];
    struct model_info info = {.feature_names = names};
    if (selection->target && (target = table_require(table, selection->target, error)) < 0)
        return nullptr;
    info.target = target < 0 ? "" : table_name(table, target);
    if (selection_provenance(table, selection, &info, error) < 0)
        return nullptr;
    if ((info.feature_count = selection_features(table, selection, columns, error)) < 0)
        return nullptr;
    for (int i = 0; i < info.feature_count; i++)
        names[i] = table_name(table, columns[i]);
    struct dataset *dataset = from_columns(table, &info, columns, target, error);
    if (!dataset || drop_gaps(dataset, table, error) == 0)
        return dataset;
    dataset_destroy(dataset);
    return nullptr;
}

struct dataset *dataset_for_model(const struct table *table, const struct model *model,
                                  struct error *error)
{
    const struct model_info *info = model_info(model);
    int columns[MAX_MODEL_FEATURES];
    if (selection_features(table, &(struct selection){.model = info}, columns, error) < 0)
        return nullptr;
    return from_columns(table, info, columns, -1, error);
}

struct dataset *dataset_subset(const struct dataset *whole, const int *rows, int count,
                               struct error *error)
{
    struct dataset *part = allocate(&whole->info, count, error);
    for (int row = 0; part && row < count; row++)
        copy_row(part, row, whole, rows[row]);
    return part;
}

double dataset_error(const struct dataset *dataset, const struct model *model)
{
    double predictions[ROWS_AT_ONCE], sum = 0;
    for (int first = 0; first < dataset->rows; first += ROWS_AT_ONCE) {
        int count = dataset->rows - first < ROWS_AT_ONCE ? dataset->rows - first : ROWS_AT_ONCE;
        model_predict_rows(model, dataset_row(dataset, first), count, predictions);
        for (int i = 0; i < count; i++)
            sum += fabs(predictions[i] - dataset->targets[first + i]);
    }
    return sum / dataset->rows;
}

uint32_t dataset_fingerprint(const struct dataset *dataset)
{
    size_t size = dataset->rows * sizeof(float);
    return bytes_crc(bytes_crc(0, dataset->targets, size), dataset->features,
                     size * dataset->info.feature_count);
}
