#include "table/layout.h"

#include <string.h>

enum { SAMPLED_RECORDS = 100, ENOUGH_EVIDENCE = 1000 };

/* Of two that fit equally the earlier wins, as a comma may be a decimal mark or part of a name. */
static const char delimiters[] = "\t;|,";

struct shape {
    const char *start;
    int line, count, extent;
    int words, numbers;
    bool open_corner; /* the first cell is empty, as above an index */
};

struct candidate {
    struct shape shape;
    char delimiter;
    bool fits;      /* most records below it are as wide */
    int data_above; /* the line of a row of numbers above it, or 0 */
    bool like_data; /* it has numbers, and no more words than the row below */
};

static struct shape shape_of(const struct record *record)
{
    struct shape shape = {record->start, record->line, record->count, record->extent, 0, 0, false};
    for (int i = 0; i < record->extent && !record->fault; i++) {
        double number;
        if (number_evidence(record->cells[i]) != NOT_A_NUMBER)
            shape.numbers++;
        else if (number_read(record->cells[i], (struct notation){'.', 0}, &number) == CELL_WORD)
            shape.words++;
        else if (i == 0)
            shape.open_corner = true;
    }
    return shape;
}

static bool fits_under(const struct shape *row, const struct shape *header)
{
    return row->count >= header->extent && row->extent <= header->count;
}

static struct candidate assess(const struct shape *shapes, int count, int index, char delimiter)
{
    const struct shape *header = &shapes[index];
    struct candidate candidate = {.shape = *header, .delimiter = delimiter};
    int fitting = 0;
    for (int i = index + 1; i < count; i++)
        fitting += fits_under(&shapes[i], header);
    candidate.fits =
        header->extent > 1 && (header->words || index == 0) && 2 * fitting > count - index - 1;
    for (int i = index - 1; i >= 0; i--)
        if (fits_under(&shapes[i], header) && 2 * shapes[i].numbers > header->extent)
            candidate.data_above = shapes[i].line;
    candidate.like_data = header->numbers && index + 1 < count && header->words <= header[1].words;
    return candidate;
}

/* A header has more words than a title above it, and than the data below. */
static bool is_better(const struct candidate *a, const struct candidate *b)
{
    if (a->fits != b->fits)
        return a->fits;
    if (a->shape.words != b->shape.words)
        return a->shape.words > b->shape.words;
    return a->shape.numbers + a->shape.open_corner > b->shape.numbers + b->shape.open_corner &&
           a->delimiter == b->delimiter && b->shape.extent == 1;
}

static int find_header(struct record_reader *reader, const char *text, struct layout *layout,
                       struct error *error)
{
    struct candidate best = {.shape.words = -1};
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        struct shape shapes[SAMPLED_RECORDS];
        int count = 0;
        record_seek(reader, text, 1, *delimiter);
        for (const struct record *record; count < SAMPLED_RECORDS && (record = record_next(reader));
             count++) {
            if (record->count == MAX_COLUMNS && record->fault)
                return error_set(error, "line %d %s", record->line, record->fault);
            shapes[count] = shape_of(record);
        }
        for (int i = 0; i < count; i++) {
            struct candidate candidate = assess(shapes, count, i, *delimiter);
            if (is_better(&candidate, &best))
                best = candidate;
        }
    }
    if (!best.shape.start)
        return error_set(error, "it is empty");
    if (best.data_above || best.like_data)
        return error_set(error, "line %d holds numbers, but no row above it names the columns",
                         best.data_above ? best.data_above : best.shape.line);
    *layout = (struct layout){best.delimiter, best.shape.start, best.shape.line, {'.', 0}};
    return 0;
}

static int find_decimal_mark(struct record_reader *reader, struct layout *layout,
                             struct error *error)
{
    long seen[EITHER_MARK + 1] = {0};
    bool in_doubt = false;
    record_seek(reader, layout->header, layout->header_line, layout->delimiter);
    record_next(reader);
    for (const struct record *record;
         seen[POINT_MARK] + seen[COMMA_MARK] < ENOUGH_EVIDENCE && (record = record_next(reader));) {
        for (int i = 0; i < record->extent; i++) {
            struct cell cell = record->cells[i];
            bool has_comma = memchr(cell.text, ',', cell.length);
            if (!has_comma && !memchr(cell.text, '.', cell.length))
                continue;
            enum mark_evidence evidence = number_evidence(cell);
            seen[evidence]++;
            /* Those who save with semicolons may well write a thousand as 1.000. */
            if (evidence == EITHER_MARK && !in_doubt && (has_comma || layout->delimiter == ';')) {
                in_doubt = true;
                error_set(error,
                          "line %d: '%.*s' may have a decimal mark or a thousands separator; save "
                          "the file with decimal points, and commas between the cells",
                          record->line, cell.length, cell.text);
            }
        }
    }
    if (in_doubt && !seen[POINT_MARK] && !seen[COMMA_MARK])
        return -1;
    bool comma = seen[COMMA_MARK] > seen[POINT_MARK];
    layout->notation = comma ? (struct notation){',', '.'} : (struct notation){'.', ','};
    if (!seen[POINT_MARK] == !seen[COMMA_MARK])
        layout->notation.thousands = 0;
    return 0;
}

int layout_settle(struct record_reader *reader, const char *text, struct layout *layout,
                  struct error *error)
{
    if (find_header(reader, text, layout, error) < 0)
        return -1;
    return find_decimal_mark(reader, layout, error);
}
