#include "table/record.h"

#include "table/scan.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RECORD_SIZE = 1 << 20 };

struct record_reader {
    const char *at, *end;
    int line;
    char delimiter, newline, decimal;
    struct record record;
    struct csv_parser parser;
    bool record_ended;
    size_t unquoted_size;
    char unquoted[MAX_RECORD_SIZE];
};

struct record_reader *record_reader_create(const char *text, const char *end)
{
    struct record_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return nullptr;
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    reader->end = end;
    reader->decimal = '\0';
    reader->newline = memchr(text, '\n', end - text) ? '\n' : '\r';
    record_seek(reader, text, 1, ',');
    return reader;
}

void record_reader_destroy(struct record_reader *reader)
{
    if (reader)
        csv_free(&reader->parser);
    free(reader);
}

void record_seek(struct record_reader *reader, const char *start, int line, char delimiter)
{
    reader->at = start;
    reader->line = line;
    reader->delimiter = delimiter;
}

void record_scan_numbers(struct record_reader *reader, char decimal)
{
    reader->decimal = decimal;
}

static const char *find(const char *from, const char *end, char wanted)
{
    const char *found = memchr(from, wanted, end - from);
    return found ? found : end;
}

/* Passes one line, and returns where its text ends. */
static const char *take_line(struct record_reader *reader)
{
    const char *line_end = find(reader->at, reader->end, reader->newline);
    reader->at = line_end + (line_end < reader->end);
    reader->line++;
    return line_end;
}

static inline void add_cell(struct record *record, const char *text, const char *end)
{
    while (text < end && (unsigned char)*text <= ' ')
        text++;
    while (text < end && (unsigned char)end[-1] <= ' ')
        end--;
    if (record->count == MAX_COLUMNS) {
        record->fault = "has more than 4096 cells";
        return;
    }
    record->numbers[record->count] = NAN;
    record->cells[record->count++] = (struct cell){text, (int)(end - text)};
    if (text < end)
        record->extent = record->count;
}

static void on_cell(void *text, size_t length, void *context)
{
    struct record_reader *reader = context;
    char *copy = reader->unquoted + reader->unquoted_size;
    if (length)
        memcpy(copy, text, length);
    reader->unquoted_size += length;
    add_cell(&reader->record, copy, copy + length);
}

static void on_record([[maybe_unused]] int terminator, void *context)
{
    ((struct record_reader *)context)->record_ended = true;
}

static int is_space(unsigned char byte)
{
    return byte == ' ';
}

static void split_by_parser(struct record_reader *reader)
{
    struct record *record = &reader->record;
    csv_set_delim(&reader->parser, reader->delimiter);
    csv_set_space_func(&reader->parser, is_space);
    record->count = record->extent = 0;
    reader->unquoted_size = 0;
    reader->record_ended = false;
    for (const char *from = record->start;; from = reader->at, take_line(reader)) {
        size_t size = reader->at - from;
        if (reader->at - record->start > MAX_RECORD_SIZE ||
            csv_parse(&reader->parser, from, size, on_cell, on_record, reader) != size)
            break;
        if (reader->record_ended || reader->at == reader->end) {
            if (csv_fini(&reader->parser, on_cell, on_record, reader) == 0)
                return;
            break;
        }
    }
    record->fault = "has a quote that is not closed, or one inside quotes that is not doubled";
    csv_free(&reader->parser);
    csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI);
    record_seek(reader, record->start, record->line, reader->delimiter);
    take_line(reader);
}

/* Adds the cells from `at` on while they are bare numbers. Returns where the next starts, if any.
 */
static const char *add_numbers(struct record_reader *reader, const char *at, const char *end)
{
    struct record *record = &reader->record;
    char delimiter = reader->delimiter, decimal = reader->decimal;
    int count = record->count;
    while (at <= end && count < MAX_COLUMNS) {
        const char *cell_end = scan_number(at, decimal, &record->numbers[count]);
        if ((*cell_end != delimiter && cell_end != end) || cell_end == at)
            break;
        record->cells[count++] = (struct cell){at, (int)(cell_end - at)};
        at = cell_end + 1;
    }
    if (count > record->count)
        record->count = record->extent = count;
    return at;
}

/*
 * Leaves the cells where they are, which is four times faster than the parser. False if that is
 * needed after all: for a quoted cell with a quote or a line break in it, or blanks after it.
 */
static bool split_in_place(struct record_reader *reader, const char *end, int wanted)
{
    struct record *record = &reader->record;
    end -= end > record->start && end[-1] == '\r';
    for (const char *at = record->start; record->count < wanted || !record->extent; at++) {
        /* A comma between cells is a decimal mark only within quotes. */
        if (reader->decimal && reader->decimal != reader->delimiter &&
            (at = add_numbers(reader, at, end)) > end)
            break;
        while (*at == ' ')
            at++;
        bool quoted = *at == '"';
        const char *cell_end = find(at + quoted, end, quoted ? '"' : reader->delimiter);
        add_cell(record, at + quoted, cell_end);
        if ((at = cell_end + quoted) == end)
            break;
        if (at > end || *at != reader->delimiter)
            return false;
    }
    return true;
}

const struct record *record_next_cells(struct record_reader *reader, int wanted)
{
    struct record *record = &reader->record;
    while (reader->at < reader->end) {
        record->start = reader->at;
        record->line = reader->line;
        record->count = record->extent = 0;
        record->fault = nullptr;
        const char *line_end = take_line(reader);
        if (line_end - record->start >= MAX_RECORD_SIZE)
            record->fault = "is longer than 1 MB";
        else if (!split_in_place(reader, line_end, wanted))
            split_by_parser(reader);
        if (record->extent || record->fault)
            return record;
    }
    return nullptr;
}

const struct record *record_next(struct record_reader *reader)
{
    return record_next_cells(reader, MAX_COLUMNS + 1);
}

bool record_is_last(const struct record_reader *reader)
{
    const char *at = reader->at;
    while (at < reader->end && ((unsigned char)*at <= ' ' || *at == reader->delimiter))
        at++;
    return at == reader->end;
}

long record_lines_left(const struct record_reader *reader)
{
    /* A loop of fixed length, which the compiler turns into the vectors that every CPU has. */
    enum { BLOCK = 128 };
    const char *at = reader->at, newline = reader->newline;
    long lines = at < reader->end && reader->end[-1] != newline;
    for (; reader->end - at >= BLOCK; at += BLOCK) {
        unsigned char found = 0;
        for (int i = 0; i < BLOCK; i++)
            found += at[i] == newline;
        lines += found;
    }
    for (; at < reader->end; at++)
        lines += *at == newline;
    return lines;
}
