#include "table/storage.h"

#include "base/common.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINES = 100000000, MAX_GIGABYTES = 8, LARGE_FILE = 1 << 20 };

/* Mapping spares a copy of the file. The page after it is there to hold the final zero. */
static int map_file(struct table *table, int file, size_t size)
{
    int access = PROT_READ | PROT_WRITE;
    char *text =
        mmap(nullptr, size + 1, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (text == MAP_FAILED)
        return -1;
    table->file = (struct bytes){text, size};
    table->is_mapped = true;
    if (mmap(text, size, access, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) == MAP_FAILED)
        return -1;
    text[size] = '\0';
    return 0;
}

static int read_file(struct table *table, const char *path, struct error *error)
{
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_set(error, "%m");
    size_t limit = (size_t)MAX_GIGABYTES << 30;
    struct stat status;
    bool is_large = fstat(file, &status) == 0 && status.st_size >= LARGE_FILE &&
                    (size_t)status.st_size <= limit;
    int result =
        is_large ? map_file(table, file, status.st_size) : bytes_read(file, limit, &table->file);
    const int cause = result < 0 ? errno : 0;
    close(file);
    if (cause == EFBIG)
        return error_set(error, "it is larger than %d GB", MAX_GIGABYTES);
    if (result < 0)
        return error_set(error, "%s", strerror(cause));
    if (strlen(table->file.data) < table->file.size)
        return error_set(error, "it holds zero bytes, as UTF-16 and binary files do; save it as "
                                "CSV in UTF-8");
    return 0;
}

static struct cell without_prefix(struct cell cell, const char *prefix)
{
    int length = (int)strlen(prefix);
    if (cell.length < length || memcmp(cell.text, prefix, length) != 0)
        return cell;
    return (struct cell){cell.text + length, cell.length - length};
}

/* A byte order mark may open any of several files joined into one; NumPy puts # before a header. */
static struct cell name_in(const struct record *header, int column)
{
    struct cell cell = header->cells[column];
    return column ? cell : without_prefix(without_prefix(cell, "\ufeff"), "# ");
}

static int read_header(struct table *table, const struct record *header, struct error *error)
{
    if (header->fault)
        return error_set(error, "line %d %s", header->line, header->fault);
    if (!(table->columns = calloc(header->count, sizeof *table->columns)))
        return error_set(error, "%m");
    table->column_count = header->count;
    for (int c = 0; c < header->count; c++) {
        struct cell cell = name_in(header, c);
        char *name = table->columns[c].name = strndup(cell.text, cell.length);
        if (!name)
            return error_set(error, "%m");
        for (int other = 0; *name && other < c; other++)
            if (strcmp(name, table->columns[other].name) == 0)
                return error_set(error, "line %d names two columns '%s'", header->line, name);
    }
    return 0;
}

static int make_room(struct table *table, int least_cells, struct error *error)
{
    size_t rows = record_lines_left(table->reader);
    if (rows > MAX_LINES)
        return error_set(error, "it has more than %d lines", MAX_LINES);
    if (rows > table->file.size / least_cells)
        rows = table->file.size / least_cells;
    /* An odd number of cache lines apart, so that the columns do not evict each other. */
    size_t stride = ((rows + 8) / 8 | 1) * 8;
    table->numbers = bytes_allocate(stride * table->column_count * sizeof(double));
    table->rows = bytes_allocate(stride * sizeof *table->rows);
    if (!table->numbers || !table->rows)
        return error_set(error, "%m");
    for (int c = 0; c < table->column_count; c++)
        table->columns[c].numbers = table->numbers + c * stride;
    return 0;
}

static bool repeats_header(const struct table *table, const struct record *record)
{
    for (int c = 0; c < record->extent; c++) {
        struct cell cell = name_in(record, c);
        if (!cell_is(cell, table_name(table, c)))
            return false;
    }
    return true;
}

/* A last row that sums up the others, as spreadsheets have it. */
static bool is_summary(const struct table *table, const struct record *record)
{
    static const char *const words[] = {"total", "totals", "grand total", "sum", "average", "mean"};
    struct cell cell = record->cells[0];
    if (table->row_count < 2 || !record_is_last(table->reader) ||
        strncmp(record->start, table->rows[table->row_count - 1].start, cell.length) == 0)
        return false;
    for (int i = 0; i < COUNT_OF(words); i++)
        if ((int)strlen(words[i]) == cell.length &&
            strncasecmp(cell.text, words[i], cell.length) == 0)
            return true;
    return false;
}

/* For a cell of the latest row that is not a bare number. */
static double read_cell(const struct table *table, struct column *column, struct cell cell)
{
    double number;
    enum cell_kind kind = number_read(cell, table->layout.notation, &number);
    if (column->counts[kind]++ == 0 && kind == CELL_WORD) {
        column->first_word_row = table->row_count - 1;
        snprintf(column->first_word, sizeof column->first_word, "%.*s", cell.length, cell.text);
    }
    return number;
}

static void add_row(struct table *table, const struct record *record)
{
    const int row = table->row_count++, count = record->count, column_count = table->column_count;
    table->rows[row] = (struct row){record->start, record->line};
    struct column *column = table->columns;
    for (int c = 0; c < column_count; c++, column++) {
        double number = c < count ? record->numbers[c] : NAN;
        if (isnan(number))
            number = read_cell(table, column, c < count ? record->cells[c] : (struct cell){"", 0});
        else
            column->counts[CELL_NUMBER]++;
        /* A column with a word gives no numbers, so its memory is left untouched. */
        if (!column->counts[CELL_WORD])
            column->numbers[row] = number;
    }
}

static int read_rows(struct table *table, int least_cells, struct error *error)
{
    for (const struct record *record; (record = record_next(table->reader));) {
        bool fits = record->count >= least_cells && record->extent <= table->column_count;
        if (*record->start == '#' && (!fits || record->extent == 1))
            continue;
        if (record->fault)
            return error_set(error, "line %d %s", record->line, record->fault);
        if (!fits)
            return error_set(error, "line %d has %d cell%s, but the header on line %d has %d",
                             record->line, record->count, record->count == 1 ? "" : "s",
                             table->layout.header_line, least_cells);
        if (is_summary(table, record))
            say("%s: line %d sums up the other rows, and is left out", table->path, record->line);
        else if (!repeats_header(table, record))
            add_row(table, record);
    }
    if (!table->row_count)
        return error_set(error, "it has no rows under the header on line %d",
                         table->layout.header_line);
    return 0;
}

static int parse(struct table *table, struct error *error)
{
    const char *text = table->file.data, *end = text + table->file.size;
    if (table->file.size >= 3 && memcmp(text, "\ufeff", 3) == 0)
        text += 3;
    if (!(table->reader = record_reader_create(text, end)))
        return error_set(error, "%m");
    struct layout *layout = &table->layout;
    if (layout_settle(table->reader, text, layout, error) < 0)
        return -1;
    record_seek(table->reader, layout->header, layout->header_line, layout->delimiter);
    const struct record *header = record_next(table->reader);
    int least_cells = header->extent;
    if (read_header(table, header, error) < 0 || make_room(table, least_cells, error) < 0)
        return -1;
    record_scan_numbers(table->reader, layout->notation.decimal);
    return read_rows(table, least_cells, error);
}

struct table *table_read(const char *path, struct error *error)
{
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    struct table *table = calloc(1, sizeof *table);
    if (!table || !(table->path = strdup(name)))
        error_set(error, "%m");
    else if (read_file(table, path, error) == 0 && parse(table, error) == 0)
        return table;
    error_set(error, "%s: %s", name, error->text);
    table_destroy(table);
    return nullptr;
}

void table_destroy(struct table *table)
{
    if (!table)
        return;
    for (int c = 0; c < table->column_count; c++) {
        struct column *column = &table->columns[c];
        for (int i = 0; i < column->labels.count; i++)
            free((char *)column->labels.names[i]);
        free((char **)column->labels.names);
        free((int *)column->labels.of_row);
        free(column->name);
    }
    record_reader_destroy(table->reader);
    free(table->columns);
    free(table->numbers);
    free(table->rows);
    if (table->is_mapped)
        munmap(table->file.data, table->file.size + 1);
    else
        free(table->file.data);
    free(table->path);
    free(table);
}
