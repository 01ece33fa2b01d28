#include "learn/folds.h"

#include "learn/recipe.h"

#include <stdlib.h>

int groups_find(struct groups *groups, struct table *table, const struct dataset *dataset,
                const char *column, struct error *error)
{
    *groups = (struct groups){};
    int found = column ? table_require(table, column, error) : table_find(table, "application");
    if (found < 0)
        return column ? -1 : 0;
    const struct labels *labels = table_labels(table, found, error);
    if (!labels)
        return -1;
    /* A label whose rows were all left out is no group. */
    int *numbers = calloc(labels->count, sizeof *numbers);
    groups->names = calloc(labels->count, sizeof *groups->names);
    groups->of_row = calloc(dataset->rows, sizeof *groups->of_row);
    if (!numbers || !groups->names || !groups->of_row) {
        free(numbers);
        return error_errno(error, "cannot tell the applications apart");
    }
    int result = 0;
    for (int row = 0; result == 0 && row < dataset->rows; row++) {
        int label = labels->of_row[dataset->table_rows[row]];
        if (!*labels->names[label])
            result =
                error_set(error, "%s: line %d: column '%s' is empty", table_path(table),
                          table_line(table, dataset->table_rows[row]), table_name(table, found));
        if (!numbers[label]) {
            groups->names[groups->count++] = labels->names[label];
            numbers[label] = groups->count;
        }
        groups->of_row[row] = numbers[label] - 1;
    }
    free(numbers);
    return result;
}

void groups_free(struct groups *groups)
{
    free(groups->names);
    free(groups->of_row);
}

int folds_shuffled(struct folds *folds, int rows, int parts, int count, uint32_t seed,
                   struct error *error)
{
    if (rows < parts)
        return error_set(error, "%d rows are too few to split into %d parts", rows, parts);
    *folds = (struct folds){count, calloc(rows, sizeof(int))};
    if (!folds->of_row)
        return error_errno(error, "cannot split the rows");
    recipe_shuffle(folds->of_row, rows, recipe_stream(seed, STREAM_FOLDS, 0));
    for (int row = 0; row < rows; row++) {
        int part = folds->of_row[row] % parts;
        folds->of_row[row] = part < count ? part : NEVER_TESTED;
    }
    return 0;
}

struct group_size {
    int group, rows;
};

static int largest_first(const void *left, const void *right)
{
    const struct group_size *a = left, *b = right;
    return a->rows != b->rows ? b->rows - a->rows : a->group - b->group;
}

int folds_grouped(struct folds *folds, int rows, const struct groups *groups, int most,
                  struct error *error)
{
    *folds = (struct folds){groups->count < most ? groups->count : most, calloc(rows, sizeof(int))};
    struct group_size *sizes = calloc(groups->count, sizeof *sizes);
    int *fold_of_group = calloc(groups->count, sizeof *fold_of_group), filled[MAX_FOLDS] = {};
    bool has_memory = folds->of_row && sizes && fold_of_group;
    if (has_memory) {
        for (int row = 0; row < rows; row++) {
            int group = groups->of_row[row];
            sizes[group] = (struct group_size){group, sizes[group].rows + 1};
        }
        qsort(sizes, groups->count, sizeof *sizes, largest_first);
        for (int i = 0; i < groups->count; i++) {
            int emptiest = 0;
            for (int fold = 1; fold < folds->count; fold++)
                emptiest = filled[fold] < filled[emptiest] ? fold : emptiest;
            fold_of_group[sizes[i].group] = emptiest;
            filled[emptiest] += sizes[i].rows;
        }
        for (int row = 0; row < rows; row++)
            folds->of_row[row] = fold_of_group[groups->of_row[row]];
    }
    free(sizes);
    free(fold_of_group);
    return has_memory ? 0 : error_errno(error, "cannot split the rows");
}

int fold_make(struct fold *fold, const struct dataset *whole, const struct folds *folds, int index,
              struct error *error)
{
    int *rows = calloc(whole->rows, sizeof *rows), tested = 0;
    *fold = (struct fold){};
    if (!rows)
        return error_errno(error, "cannot split the rows");
    for (int row = 0; row < whole->rows; row++)
        if (folds->of_row[row] == index)
            rows[tested++] = row;
    for (int row = 0, next = tested; row < whole->rows; row++)
        if (folds->of_row[row] != index)
            rows[next++] = row;
    fold->test = dataset_subset(whole, rows, tested, error);
    fold->training = dataset_subset(whole, rows + tested, whole->rows - tested, error);
    free(rows);
    return fold->test && fold->training ? 0 : -1;
}

void fold_free(struct fold *fold)
{
    dataset_destroy(fold->training);
    dataset_destroy(fold->test);
}
