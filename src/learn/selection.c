#include "learn/selection.h"

#include "base/common.h"
#include "base/file.h"

#include <string.h>

static int add_feature(const struct table *table, int column, int *columns, int count,
                       struct error *error)
{
    if (count == MAX_MODEL_FEATURES)
        return error_set(error, "%s: a model takes at most %d features; choose with --features",
                         table_path(table), MAX_MODEL_FEATURES);
    columns[count] = column;
    return count + 1;
}

static int named_features(const struct table *table, const char *list, int target, int *columns,
                          struct error *error)
{
    int count = 0;
    for (const char *at = list; *(at += strspn(at, ", ")); at += strcspn(at, ",")) {
        int length = (int)strcspn(at, ",");
        while (at[length - 1] == ' ')
            length--;
        int column = table_require(table, path_format("%.*s", length, at).text, error);
        if (column < 0)
            return -1;
        if (column == target)
            return error_set(error, "'%.*s' cannot be both the target and a feature", length, at);
        for (int i = 0; i < count; i++)
            if (columns[i] == column)
                return error_set(error, "--features names '%.*s' twice", length, at);
        if ((count = add_feature(table, column, columns, count, error)) < 0)
            return -1;
    }
    return count ? count : error_set(error, "--features names no column");
}

/* These describe a row, even where a host or an application is named by a number. */
static bool describes_rows(const struct table *table, const struct selection *selection, int column)
{
    const char *const names[] = {"application", "host", "cpu", "origin", selection->group};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (names[i] && table_find(table, names[i]) == column)
            return true;
    return false;
}

static int default_features(const struct table *table, const struct selection *selection,
                            int target, int *columns, struct error *error)
{
    struct error skipped = {""};
    int count = 0;
    for (int column = 0; column < table_columns(table) && count >= 0; column++) {
        const char *name = table_name(table, column), *why = nullptr;
        enum column_kind kind = table_kind(table, column);
        if (column == target || table_name_after(name, "label_") ||
            (!*name && kind == COLUMN_EMPTY))
            continue;
        if (kind != COLUMN_NUMBERS)
            why = kind == COLUMN_TEXT ? "text" : "empty";
        else if (!*name || describes_rows(table, selection, column))
            why = *name ? "a name" : "no name";
        if (why)
            error_set(&skipped, "%s, '%s' (%s)", skipped.text, name, why);
        else
            count = add_feature(table, column, columns, count, error);
    }
    if (*skipped.text)
        say("%s: not used as features:%s", table_path(table), skipped.text + 1);
    return count ? count
                 : error_set(error, "%s: no column of numbers is left to learn from",
                             table_path(table));
}

int selection_features(const struct table *table, const struct selection *selection, int *columns,
                       struct error *error)
{
    const struct model_info *model = selection->model;
    for (int i = 0; model && i < model->feature_count; i++)
        if ((columns[i] = table_require(table, model->feature_names[i], error)) < 0)
            return -1;
    if (model)
        return model->feature_count;
    int target = selection->target ? table_find(table, selection->target) : -1;
    return selection->features ? named_features(table, selection->features, target, columns, error)
                               : default_features(table, selection, target, columns, error);
}

/* No labels, unless the table has a text column of that name. */
static const struct labels *labels_named(struct table *table, const char *name, struct error *error)
{
    static const struct labels none;
    int column = table_find(table, name);
    if (column < 0 || table_kind(table, column) != COLUMN_TEXT)
        return &none;
    return table_labels(table, column, error);
}

static int first_line(const struct table *table, const struct labels *labels, int label)
{
    int row = 0;
    while (labels->of_row[row] != label)
        row++;
    return table_line(table, row);
}

static int settle_cpu(struct table *table, const char **cpu, struct error *error)
{
    const struct labels *labels = labels_named(table, "cpu", error);
    if (!labels)
        return -1;
    const char *source = "--cpu says";
    for (int i = 0; i < labels->count; i++) {
        const char *name = labels->names[i];
        if (*name && **cpu && strcasecmp(name, *cpu) != 0)
            return error_set(error,
                             "%s: line %d is from the CPU '%s', but %s '%s'; a model is for "
                             "one CPU",
                             table_path(table), first_line(table, labels, i), name, source, *cpu);
        if (*name && !**cpu) {
            *cpu = name;
            source = "earlier lines are from";
        }
    }
    return 0;
}

static int settle_origin(struct table *table, const char *option, bool *simulated,
                         struct error *error)
{
    const struct labels *labels = labels_named(table, "origin", error);
    if (!labels)
        return -1;
    *simulated = option && strcasecmp(option, "simulated") == 0;
    const char *stranger = nullptr;
    int known = 0, stranger_line = 0;
    for (int i = 0; i < labels->count; i++) {
        const char *name = labels->names[i];
        bool is_simulated = strcasecmp(name, "simulated") == 0;
        if (is_simulated && option && !*simulated)
            return error_set(error, "%s: line %d is simulated, but --origin says %s",
                             table_path(table), first_line(table, labels, i), option);
        *simulated |= is_simulated;
        if (is_simulated || strcasecmp(name, "measured") == 0) {
            known++;
        } else if (*name && !stranger) {
            stranger = name;
            stranger_line = first_line(table, labels, i);
        }
    }
    /* A column that never says either word is about some other origin. */
    if (stranger && known)
        return error_set(error, "%s: line %d: the origin '%s' is neither measured nor simulated",
                         table_path(table), stranger_line, stranger);
    return 0;
}

int selection_provenance(struct table *table, const struct selection *selection,
                         struct model_info *info, struct error *error)
{
    info->cpu = selection->cpu ? selection->cpu : "";
    /* Without a target no model is made, and rows from several CPUs may be compared. */
    if (selection->target && settle_cpu(table, &info->cpu, error) < 0)
        return -1;
    return settle_origin(table, selection->origin, &info->simulated, error);
}
