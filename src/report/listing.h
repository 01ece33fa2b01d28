/* Shows an array of JSON objects as a table: aligned for a terminal, or as CSV. */
#pragma once

#include "report/json.h"

#include <stdio.h>

/* A list of columns ends with one that has no key. */
struct column {
    const char *key;   /* in each row; "a.b" is b within a, and a_b in the CSV's header */
    const char *title; /* in the terminal; null for a column that only the CSV has */
    int decimals;      /* likewise */
};

/* Leaves out columns that are empty, and counts the rows beyond `most_rows`. */
void listing_print(const json_t *rows, const struct column *columns, size_t most_rows, FILE *out);

void listing_write_csv(const json_t *rows, const struct column *columns, FILE *out);

/* Like fprintf, with a newline; control characters, which a user's names may hold, become '?'. */
[[gnu::format(printf, 2, 3)]] void listing_line(FILE *out, const char *format, ...);
