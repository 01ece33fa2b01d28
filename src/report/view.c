#include "report/view.h"

#include <string.h>

enum { TERMINAL_ROWS = 24 };

static json_t *rows_of(const struct view_table *table, const json_t *result)
{
    return table->rows ? table->rows(result) : json_incref(json_object_get(result, table->name));
}

void view_print(const struct view *view, const json_t *result, FILE *out)
{
    view->introduce(result, out);
    for (const struct view_table *table = view->tables; table && table->name; table++) {
        json_t *rows = table->title ? rows_of(table, result) : nullptr;
        if (json_array_size(rows)) {
            fprintf(out, "\n%s\n", table->title);
            listing_print(rows, table->columns, TERMINAL_ROWS, out);
        }
        json_decref(rows);
    }
}

void view_trim(const struct view *view, json_t *result)
{
    for (const struct view_table *table = view->tables; table && table->name; table++)
        if (!table->title && !table->rows)
            json_object_del(result, table->name);
}

int view_write_csv(const struct view *view, const json_t *result, const char *name, FILE *out,
                   struct error *error)
{
    if (view->write_csv && !name) {
        view->write_csv(result, out);
        return 0;
    }
    error_set(error, "this %s has no table '%s'; it has %s", view->kind, name ? name : "",
              view->tables ? "these:" : "just one");
    for (const struct view_table *table = view->tables; table && table->name; table++) {
        if (!name || strcmp(name, table->name) == 0) {
            json_t *rows = rows_of(table, result);
            listing_write_csv(rows, table->columns, out);
            json_decref(rows);
            return 0;
        }
        error_set(error, "%s %s", error->text, table->name);
    }
    return -1;
}
