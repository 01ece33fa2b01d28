#include "energy/plan.h"

#include "learn/selection.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Each gap costs a row, so a column with more than this share of them must be asked for. */
static constexpr double most_gaps = 0.1;

static bool is_like(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

const char *plan_name(const struct plan *plan, int feature)
{
    return feature == COMBINED_FEATURE ? "L" : plan->names[feature];
}

static int set_column(struct plan *plan, int index, const char *column, struct error *error)
{
    plan->columns[index] = column;
    plan->divided[index] = plan->wishes.seconds && !is_like(column, "@(*_per_*|*_w)");
    if (snprintf(plan->names[index], COLUMN_NAME_SIZE, "%s%s", column,
                 plan->divided[index] ? "_per_s" : "") >= COLUMN_NAME_SIZE)
        return error_set(error, "the name '%.40s...' is longer than %d bytes", column,
                         COLUMN_NAME_SIZE - 1);
    return 0;
}

/* Gives the feature's index, whether or not it is new. */
static int add_feature(struct plan *plan, const char *column, struct error *error)
{
    for (int feature = 0; feature < plan->width; feature++)
        if (plan->columns[feature] == column)
            return feature;
    if (plan->width == MAX_AXIS_INPUTS)
        return error_set(error, "there are more than %d features; choose with --candidates",
                         MAX_AXIS_INPUTS);
    return set_column(plan, plan->width, column, error) < 0 ? -1 : plan->width++;
}

static bool is_sparse(const struct table *table, int column)
{
    struct error told_later;
    const double *numbers = table_numbers(table, column, &told_later);
    const int rows = table_rows(table);
    int gaps = 0;
    for (int row = 0; numbers && row < rows; row++)
        gaps += isnan(numbers[row]) != 0;
    return gaps > most_gaps * rows;
}

/* Why a column that nobody named is no feature; or null. */
static const char *objection(const char *name, struct table *const *tables, int table_count)
{
    if (is_like(name, "*@(energy|power|joule|watt)*"))
        return "gives the answer away";
    if (is_like(name, "*@(timestamp|unix_time)*"))
        return "a time stamp";
    for (int t = 0; t < table_count; t++) {
        const int column = table_find(tables[t], name);
        if (column < 0)
            return "not in every file";
        if (is_sparse(tables[t], column))
            return "many gaps";
    }
    return nullptr;
}

static int add_candidates(struct plan *plan, struct table *const *tables, int table_count,
                          struct error *error)
{
    const struct wishes *wishes = &plan->wishes;
    const struct table *table = tables[0];
    const struct selection selection = {wishes->target, wishes->candidates, .group = wishes->group};
    const int seconds = wishes->seconds ? table_find(table, wishes->seconds) : -1;
    const int node = wishes->node ? table_find(table, wishes->node) : -1;
    int columns[MAX_MODEL_FEATURES];
    const int count = selection_features(table, &selection, columns, error);
    struct error skipped = {""};
    for (int i = 0; i < count; i++) {
        const char *name = table_name(table, columns[i]);
        const char *why = wishes->candidates ? nullptr : objection(name, tables, table_count);
        if (why)
            error_set(&skipped, "%s, '%s' (%s)", skipped.text, name, why);
        else if (columns[i] != seconds && columns[i] != node && add_feature(plan, name, error) < 0)
            return -1;
    }
    if (*skipped.text)
        say("features only if named:%s", skipped.text + 1);
    return count < 0 ? -1 : 0;
}

static int add_pair(struct plan *plan, const struct table *table, const char *const names[2],
                    int pair[2], struct error *error)
{
    for (int i = 0; i < 2 && names[i]; i++) {
        if (pair == plan->pair && strcmp(names[i], "L") == 0 && table_find(table, "L") < 0) {
            pair[i] = COMBINED_FEATURE;
            continue;
        }
        const int column = table_require(table, names[i], error);
        if (column >= 0 && column == table_find(table, plan->wishes.target))
            return error_set(error, "'%s' cannot be both the target and a feature", names[i]);
        if (column < 0 || (pair[i] = add_feature(plan, table_name(table, column), error)) < 0)
            return -1;
    }
    return names[0] && pair[0] == pair[1] ? error_set(error, "'%s' is named twice", names[0]) : 0;
}

static int find_like(const struct plan *plan, const char *pattern)
{
    for (int feature = 0; feature < plan->width; feature++)
        if (is_like(plan->names[feature], pattern))
            return feature;
    return NO_FEATURE;
}

static int settle_combined(struct plan *plan, struct error *error)
{
    const int l2 = find_like(plan, "@(l2?(_per_s)|*l2*miss*|*l2_tcm*)");
    const int l3 = find_like(plan, "@(l3?(_per_s)|*l3*miss*|*l3_tcm*)");
    if (plan->combined[0] == NO_FEATURE && l2 != NO_FEATURE && l3 != NO_FEATURE && l2 != l3) {
        plan->combined[0] = l2;
        plan->combined[1] = l3;
    }
    if (plan->combined[0] == NO_FEATURE &&
        (plan->pair[0] == COMBINED_FEATURE || plan->pair[1] == COMBINED_FEATURE))
        return error_set(error, "L needs the misses of L2 and L3; name them with --combine");
    return 0;
}

int plan_settle(struct plan *plan, const struct wishes *wishes, struct table *const *tables,
                int table_count, struct error *error)
{
    const struct table *table = tables[0];
    *plan = (struct plan){*wishes, .pair = {NO_FEATURE, NO_FEATURE},
                          .combined = {NO_FEATURE, NO_FEATURE}};
    if (!wishes->group && !wishes->blocks && table_find(table, "application") >= 0)
        plan->wishes.group = "application";
    const int target = table_require(table, wishes->target, error);
    if (target < 0 || add_candidates(plan, tables, table_count, error) < 0 ||
        add_pair(plan, table, wishes->combined, plan->combined, error) < 0 ||
        add_pair(plan, table, wishes->pair, plan->pair, error) < 0 ||
        settle_combined(plan, error) < 0)
        return -1;
    if (plan->width < 2)
        return error_set(error, "%s: zones need two features, and it has %d", table_path(table),
                         plan->width);
    return set_column(plan, plan->width, table_name(table, target), error);
}
