#include "report/csv_result.h"

#include "base/common.h"
#include "table/table.h"

#include <string.h>

enum { MAX_ROWS = 100000 };

static const struct shape {
    const char *kind;
    const char *text, *numbers[2]; /* its columns */
} shapes[] = {
    {"tuning", "recipe", {"mae"}},
    {"clusters", "application", {"cluster", "rows"}},
};

static bool fits(const struct table *table, const struct shape *shape)
{
    for (int i = 0; i < COUNT_OF(shape->numbers) && shape->numbers[i]; i++)
        if (table_find(table, shape->numbers[i]) < 0)
            return false;
    return table_find(table, shape->text) >= 0;
}

/* Takes off the ' that kept a spreadsheet from running the name. */
static const char *unguarded(const char *name)
{
    return name + (name[0] == '\'' && name[1] && strchr("=+-@", name[1]));
}

static int read_rows(struct table *table, const struct shape *shape, json_t *result,
                     struct error *error)
{
    json_t *rows = json_object_get(result, "rows");
    const struct labels *texts = table_labels(table, table_find(table, shape->text), error);
    if (!texts)
        return -1;
    for (int r = 0; r < table_rows(table); r++)
        json_array_append_new(rows, json_pack("{so sO}", shape->text,
                                              json_text(unguarded(texts->names[texts->of_row[r]])),
                                              "simulated", json_object_get(result, "simulated")));
    for (int i = 0; i < COUNT_OF(shape->numbers) && shape->numbers[i]; i++) {
        const double *numbers = table_numbers(table, table_find(table, shape->numbers[i]), error);
        if (!numbers)
            return -1;
        for (int r = 0; r < table_rows(table); r++)
            json_object_set_new(json_array_get(rows, r), shape->numbers[i],
                                json_measured(numbers[r]));
    }
    return 0;
}

/* Null if the table does not tell. */
static json_t *is_simulated(struct table *table)
{
    struct error ignored;
    const int column = table_find(table, "origin");
    const struct labels *origins = column < 0 ? nullptr : table_labels(table, column, &ignored);
    for (int i = 0; origins && i < origins->count; i++)
        if (strcmp(origins->names[i], "simulated") == 0)
            return json_true();
    return origins ? json_false() : json_null();
}

static json_t *convert(struct table *table, struct error *error)
{
    if (table_rows(table) > MAX_ROWS) {
        error_set(error, "%s has more than %d rows", table_path(table), MAX_ROWS);
        return nullptr;
    }
    for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        if (!fits(table, shape))
            continue;
        json_t *result =
            json_pack("{ss so s[]}", "kind", shape->kind, "simulated", is_simulated(table), "rows");
        if (read_rows(table, shape, result, error) == 0)
            return result;
        json_decref(result);
        return nullptr;
    }
    error_set(error,
              "%s has neither the columns of tune (mae, recipe) nor those of cluster "
              "(application, cluster, rows)",
              table_path(table));
    return nullptr;
}

json_t *csv_result_load(const char *path, struct error *error)
{
    struct table *table = table_read(path, error);
    if (!table)
        return nullptr;
    json_t *result = convert(table, error);
    table_destroy(table);
    return result;
}
