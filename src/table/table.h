/*
 * The one reader of tables: CSV with a header, as programs write it and as people save or type it
 * (see docs/tables.md). Whatever these functions return lives as long as the table. Each error
 * names the file, and the line where there is one.
 */
#pragma once

#include "base/error.h"

struct table;

/* A column is of numbers if it has at least as many of them as words, or words such as "5 W". */
enum column_kind { COLUMN_EMPTY, COLUMN_NUMBERS, COLUMN_TEXT };

/* The distinct texts of a column, in the order in which they first appear. */
struct labels {
    int count;
    const char *const *names; /* an empty cell is "" */
    const int *of_row;        /* an index into names */
};

/* "-" is standard input. A table has at least one row. */
struct table *table_read(const char *path, struct error *error);
void table_destroy(struct table *table);

const char *table_path(const struct table *table);
int table_rows(const struct table *table);
int table_columns(const struct table *table);

/* The line of the file on which a row starts. */
int table_line(const struct table *table, int row);

/* Empty for a column that the header does not name. */
const char *table_name(const struct table *table, int column);
enum column_kind table_kind(const struct table *table, int column);

/* The column of that name, else of that name but for letter case and blanks for _; or -1. */
int table_find(const struct table *table, const char *name);

/* The same, with a message that suggests a name or lists them. */
int table_require(const struct table *table, const char *name, struct error *error);

/* What follows `prefix` in a name, compared as loosely as table_find does; or null. */
const char *table_name_after(const char *name, const char *prefix);

/* A number for each row, NaN where it is missing. Fails if any cell holds a word. */
const double *table_numbers(const struct table *table, int column, struct error *error);

/* Works on any column. Not safe to call from several threads. */
const struct labels *table_labels(struct table *table, int column, struct error *error);
