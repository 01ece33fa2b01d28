/* How one kind of result is shown as text. */
#pragma once

#include "base/error.h"
#include "report/listing.h"

struct view_table {
    const char *name;
    const char *title; /* in the terminal; null for a table that is only CSV */
    const struct column *columns;
    json_t *(*rows)(const json_t *result); /* null: the result's array under `name` */
};

struct view {
    const char *kind;
    void (*introduce)(const json_t *result, FILE *out);
    const struct view_table *tables; /* ending with one that has no name */

    /* A result whose own command has a writer of CSV has that instead of tables. */
    void (*write_csv)(const json_t *result, FILE *out);
};

#define ESTIMATE_COLUMNS(name) {.key = name ".percent"}, {.key = name ".low"}, {.key = name ".high"}
#define ORIGIN_COLUMNS {.key = "simulated"}, {.key = "estimated"}

extern const struct view job_view, site_view;

void view_print(const struct view *view, const json_t *result, FILE *out);

/* Drops the arrays that only the CSV shows, which a page would carry for nothing. */
void view_trim(const struct view *view, json_t *result);

/* Writes the table of that name, or with null the first. */
int view_write_csv(const struct view *view, const json_t *result, const char *name, FILE *out,
                   struct error *error);
