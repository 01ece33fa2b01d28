#include "table/storage.h"

#include "base/common.h"
#include "base/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Going through the rows again skips most of their text, so the CPU would not fetch ahead. */
enum { ROWS_AHEAD = 16 };

const char *table_path(const struct table *table)
{
    return table->path;
}

int table_rows(const struct table *table)
{
    return table->row_count;
}

int table_columns(const struct table *table)
{
    return table->column_count;
}

int table_line(const struct table *table, int row)
{
    return table->rows[row].line;
}

const char *table_name(const struct table *table, int column)
{
    return table->columns[column].name;
}

static bool is_unit(const char *text)
{
    static const char *const units[] = {"%",  "W",  "mW",  "kW",  "J",  "kJ",   "s",   "ms",
                                        "us", "Hz", "MHz", "GHz", "/s", "MB/s", "GB/s"};
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(text, units[i]) == 0)
            return true;
    return false;
}

/* Why a word that was meant as a number is none; null if it is just a word. */
static const char *flaw_of(const char *word)
{
    int digits = (int)strspn(word, "0123456789.,+-eE");
    if (number_evidence((struct cell){word, (int)strlen(word)}) != NOT_A_NUMBER)
        return "is at odds with the decimal mark of the file's other numbers";
    if (number_evidence((struct cell){word, digits}) != NOT_A_NUMBER &&
        is_unit(word + digits + strspn(word + digits, " ")))
        return "has a unit, which belongs in the header";
    return nullptr;
}

enum column_kind table_kind(const struct table *table, int column)
{
    const int *counts = table->columns[column].counts;
    if (counts[CELL_WORD] > counts[CELL_NUMBER])
        return flaw_of(table->columns[column].first_word) ? COLUMN_NUMBERS : COLUMN_TEXT;
    return counts[CELL_NUMBER] ? COLUMN_NUMBERS : COLUMN_EMPTY;
}

static int fold(char letter)
{
    return letter == ' ' || letter == '-' ? '_' : tolower((unsigned char)letter);
}

const char *table_name_after(const char *name, const char *prefix)
{
    for (; *prefix; prefix++, name++)
        if (fold(*name) != fold(*prefix))
            return nullptr;
    return name;
}

int table_find(const struct table *table, const char *name)
{
    int found = -1, alike = 0;
    for (int c = 0; *name && c < table->column_count; c++) {
        const char *rest = table_name_after(table->columns[c].name, name);
        if (!rest || *rest)
            continue;
        if (strcmp(table->columns[c].name, name) == 0)
            return c;
        found = c;
        alike++;
    }
    return alike == 1 ? found : -1;
}

int table_require(const struct table *table, const char *name, struct error *error)
{
    int found = table_find(table, name);
    if (found >= 0)
        return found;
    error_set(error, "%s: line %d has no column '%s'", table->path, table->layout.header_line,
              name);
    for (int c = 0; strlen(name) > 3 && c < table->column_count; c++)
        if (spelling_is_close(name, table->columns[c].name))
            return error_set(error, "%s; did you mean '%s'?", error->text, table->columns[c].name);
    for (int c = 0; c < table->column_count; c++) {
        if (strlen(error->text) > sizeof error->text / 2)
            return error_set(error, "%s and %d more", error->text, table->column_count - c);
        error_set(error, "%s%s '%s'", error->text, c ? "," : "; it has", table->columns[c].name);
    }
    return -1;
}

const double *table_numbers(const struct table *table, int column, struct error *error)
{
    const struct column *wanted = &table->columns[column];
    if (!wanted->counts[CELL_WORD])
        return wanted->numbers;
    const char *flaw = flaw_of(wanted->first_word);
    error_set(error, "%s: line %d: '%s' in column '%s' %s", table->path,
              table_line(table, wanted->first_word_row), wanted->first_word, wanted->name,
              flaw ? flaw : "is not a number");
    return nullptr;
}

/* The slot of an open hash table that holds the cell's label plus one, or the 0 where it belongs.
 */
static int *slot_of(struct cell cell, int *slots, size_t mask, char *const *names)
{
    for (size_t at = bytes_crc(0, cell.text, cell.length);; at++) {
        int *slot = &slots[at & mask];
        if (!*slot || cell_is(cell, names[*slot - 1]))
            return slot;
    }
}

const struct labels *table_labels(struct table *table, int column, struct error *error)
{
    struct labels *labels = &table->columns[column].labels;
    if (labels->count)
        return labels;
    size_t size = 2;
    while (size < 2 * (size_t)table->row_count)
        size *= 2;
    int *slots = calloc(size, sizeof *slots);
    char **names = calloc(table->row_count, sizeof *names);
    int *of_row = bytes_allocate(table->row_count * sizeof *of_row);
    int count = 0, row = 0;
    record_scan_numbers(table->reader, 0);
    for (; slots && names && of_row && row < table->row_count; row++) {
        if (row + ROWS_AHEAD < table->row_count)
            __builtin_prefetch(table->rows[row + ROWS_AHEAD].start);
        record_seek(table->reader, table->rows[row].start, 0, table->layout.delimiter);
        const struct record *record = record_next_cells(table->reader, column + 1);
        struct cell cell = column < record->count ? record->cells[column] : (struct cell){"", 0};
        if (row && cell_is(cell, names[of_row[row - 1]])) {
            of_row[row] = of_row[row - 1];
            continue;
        }
        int *slot = slot_of(cell, slots, size - 1, names);
        if (!*slot && (names[count] = strndup(cell.text, cell.length)))
            *slot = ++count;
        if (!*slot)
            break;
        of_row[row] = *slot - 1;
    }
    free(slots);
    if (row == table->row_count) {
        *labels = (struct labels){count, (const char *const *)names, of_row};
        return labels;
    }
    error_errno(error, "%s", table->path);
    while (count > 0)
        free(names[--count]);
    free(names);
    free(of_row);
    return nullptr;
}
