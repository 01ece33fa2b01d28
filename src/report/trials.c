#include "report/trials.h"

#include "base/common.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_TRIALS = 1 << 26 };

enum text { APPLICATION, HOST, CPU, ORIGIN, RUN, CASE, TEXT_COUNT };
static const char *const text_names[TEXT_COUNT] = {"application", "host", "cpu",
                                                   "origin",      "run",  "case"};

#define FIELD(member) offsetof(struct trial, member)

static const struct figure {
    const char *name;
    size_t offset;
    bool required;
} figures[] = {
    {"found_cap_w", FIELD(found_cap_w), true},
    {"planned_caps", FIELD(planned_caps), false},
    {"trial_cap_w", FIELD(performance.cap_w), true},
    {"trial_seconds", FIELD(performance.seconds), false},
    {"trial_power_w", FIELD(performance.power_w), false},
    {"trial_instructions_per_s", FIELD(performance.instructions_per_s), false},
    {"trial_pace", FIELD(performance.paces[PROGRESS_MARKS]), false},
    {"trial_call_pace", FIELD(performance.paces[PROGRESS_CALLS]), false},
    {"trial_instruction_pace", FIELD(performance.paces[PROGRESS_INSTRUCTIONS]), false},
    {"trial_drift", FIELD(performance.drift), false},
};

enum { NUMBER_COUNT = FEATURE_COUNT + COUNT_OF(figures) };

/* The columns of numbers: the features, and then the figures. */
static struct figure number_column(int n)
{
    if (n >= FEATURE_COUNT)
        return figures[n - FEATURE_COUNT];
    return (struct figure){feature_name(n), FIELD(features) + n * sizeof(double), false};
}

void provenance_write_header(struct table_writer *writer)
{
    for (int t = APPLICATION; t <= ORIGIN; t++)
        table_write_text(writer, text_names[t]);
}

void provenance_write(struct table_writer *writer, const struct provenance *from)
{
    table_write_text(writer, from->application);
    table_write_text(writer, from->host);
    table_write_text(writer, from->cpu);
    table_write_text(writer, from->simulated ? "simulated" : "measured");
}

bool trials_have_column(const struct table *table, int column)
{
    bool found = false;
    for (int t = 0; t < TEXT_COUNT; t++)
        found |= table_find(table, text_names[t]) == column;
    for (int n = 0; n < NUMBER_COUNT; n++)
        found |= table_find(table, number_column(n).name) == column;
    return found;
}

void trials_write_header(struct table_writer *writer)
{
    for (int t = 0; t < TEXT_COUNT; t++)
        table_write_text(writer, text_names[t]);
    for (int n = 0; n < NUMBER_COUNT; n++)
        table_write_text(writer, number_column(n).name);
    table_end_row(writer);
}

void trials_write(struct table_writer *writer, const struct trial *trial)
{
    provenance_write(writer, &trial->from);
    table_write_text(writer, trial->run);
    table_write_text(writer, trial->case_name);
    for (int n = 0; n < NUMBER_COUNT; n++)
        table_write_number(writer,
                           *(const double *)((const char *)trial + number_column(n).offset));
    table_end_row(writer);
}

int trials_add(struct trials *trials, const struct trial *trial, struct error *error)
{
    if (trials->count == MAX_TRIALS)
        return error_set(error, "there are more than %d trials", MAX_TRIALS);
    if (trials->count == trials->room) {
        const int room = trials->room ? 2 * trials->room : 256;
        struct trial *rows = reallocarray(trials->rows, room, sizeof *rows);
        if (!rows)
            return error_errno(error, "cannot hold %d trials", room);
        trials->rows = rows;
        trials->room = room;
    }
    trials->rows[trials->count++] = *trial;
    return 0;
}

/* null for a column that the table does without. */
struct columns {
    const struct labels *texts[TEXT_COUNT];
    const double *numbers[NUMBER_COUNT];
};

static int find_columns(struct table *table, struct columns *columns, struct error *error)
{
    for (int n = 0; n < NUMBER_COUNT; n++) {
        const int column = table_require(table, number_column(n).name, error);
        if (column < 0 ? number_column(n).required
                       : !(columns->numbers[n] = table_numbers(table, column, error)))
            return -1;
    }
    for (int t = 0; t < TEXT_COUNT; t++) {
        const int column = table_require(table, text_names[t], error);
        if (column < 0 ? t == APPLICATION || t == CASE
                       : !(columns->texts[t] = table_labels(table, column, error)))
            return -1;
    }
    return 0;
}

static int read_row(const struct columns *columns, int row, struct trial *trial,
                    struct error *error)
{
    const char *texts[TEXT_COUNT];
    for (int t = 0; t < TEXT_COUNT; t++)
        texts[t] =
            columns->texts[t] ? columns->texts[t]->names[columns->texts[t]->of_row[row]] : "";
    const bool simulated = strcasecmp(texts[ORIGIN], "simulated") == 0;
    *trial = (struct trial){{texts[APPLICATION], texts[HOST], texts[CPU], simulated},
                            .run = texts[RUN],
                            .case_name = texts[CASE]};
    if (!simulated && *texts[ORIGIN] && strcasecmp(texts[ORIGIN], "measured") != 0)
        return error_set(error, "the origin '%s' is neither measured nor simulated", texts[ORIGIN]);

    for (int n = 0; n < NUMBER_COUNT; n++) {
        const struct figure column = number_column(n);
        const double number = columns->numbers[n] ? columns->numbers[n][row] : NAN;
        if (column.required && !(number > 0))
            return error_set(error, "%s must be above 0", column.name);
        if (n >= FEATURE_COUNT && number < 0)
            return error_set(error, "%s is negative", column.name);
        *(double *)((char *)trial + column.offset) = number;
    }
    if (round(100 * trial->performance.cap_w / trial->found_cap_w) > 100)
        return error_set(error, "trial_cap_w is above found_cap_w");
    return 0;
}

int trials_read(struct trials *trials, const char *path, struct error *error)
{
    struct table **tables = reallocarray(trials->tables, trials->table_count + 1, sizeof(void *));
    if (!tables)
        return error_errno(error, "cannot read %s", path);
    trials->tables = tables;
    struct table *table = tables[trials->table_count++] = table_read(path, error);
    struct columns columns = {};
    if (!table || find_columns(table, &columns, error) < 0)
        return -1;
    for (int row = 0; row < table_rows(table); row++) {
        struct trial trial;
        if (read_row(&columns, row, &trial, error) < 0 || trials_add(trials, &trial, error) < 0)
            return error_set(error, "%s: line %d: %s", table_path(table), table_line(table, row),
                             error->text);
    }
    return 0;
}

void trials_free(struct trials *trials)
{
    for (int t = 0; t < trials->table_count; t++)
        table_destroy(trials->tables[t]);
    free(trials->tables);
    free(trials->rows);
    *trials = (struct trials){};
}
