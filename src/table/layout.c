#include "table/layout.h"

#include <string.h>

enum { SAMPLED_RECORDS = 100, ENOUGH_EVIDENCE = 1000 };

/* Of two that fit equally the earlier wins, as a comma may be a decimal mark or part of a name. */
static const char delimiters[] = "\t;|,";

struct shape {
    const char *start;
    int line, count, extent;
    int words, numbers, fractions;
};

/* The first records of the file, as one delimiter cuts them. */
struct sample {
    int count;
    struct shape shapes[SAMPLED_RECORDS + 1];
};

struct candidate {
    const struct sample *sample;
    const struct shape *shape;
    bool fits; /* most records below it are as wide */
};

static struct shape shape_of(const struct record *record)
{
    struct shape shape = {record->start, record->line, record->count, record->extent, 0, 0, 0};
    for (int i = 0; i < record->extent && !record->fault; i++) {
        double number;
        enum mark_evidence evidence = number_evidence(record->cells[i]);
        if (evidence == NOT_A_NUMBER)
            shape.words +=
                number_read(record->cells[i], (struct notation){'.', 0}, &number) == CELL_WORD;
        shape.numbers += evidence != NOT_A_NUMBER;
        shape.fractions += evidence > NO_MARK;
    }
    return shape;
}

static bool fits_under(const struct shape *row, const struct shape *header)
{
    return row->count >= header->extent && row->extent <= header->count;
}

static struct candidate assess(const struct sample *sample, int index)
{
    const struct shape *header = &sample->shapes[index];
    int fitting = 0;
    for (int i = index + 1; i < sample->count; i++)
        fitting += fits_under(&sample->shapes[i], header);
    bool fits = header->extent > 1 && (header->words || index == 0) &&
                2 * fitting > sample->count - index - 1;
    return (struct candidate){sample, header, fits};
}

/* A header has more words than a title above it, and than the data below. */
static bool is_better(struct candidate a, struct candidate b)
{
    if (!b.shape || a.fits != b.fits)
        return !b.shape || a.fits;
    if (a.fits && a.shape->line == b.shape->line)
        return false;
    if (a.shape->words != b.shape->words)
        return a.shape->words > b.shape->words;
    /* Over a single column, a title and a header differ only in what follows them. */
    return !a.fits && a.shape[1].numbers && !b.shape[1].numbers;
}

/* A row of data that stands where the header should, or above it; else null. */
static const struct shape *headless_row(struct candidate best)
{
    const struct shape *header = best.shape, *below = header + 1;
    for (const struct shape *row = best.sample->shapes; row < header; row++)
        if (fits_under(row, header) && 2 * row->numbers > header->extent)
            return row;
    /* Whole numbers above fractions are names, such as caps or pandas' 0, 1, 2. */
    bool names_by_number = !header->fractions && below->fractions && header->extent > 1;
    return header->numbers && header->words <= below->words && !names_by_number ? header : nullptr;
}

static int take_sample(struct record_reader *reader, struct sample *sample, struct error *error)
{
    for (const struct record *record;
         sample->count < SAMPLED_RECORDS && (record = record_next(reader));) {
        if (record->count == MAX_COLUMNS && record->fault)
            return error_set(error, "line %d %s", record->line, record->fault);
        sample->shapes[sample->count++] = shape_of(record);
    }
    return 0;
}

static int find_header(struct record_reader *reader, const char *text, struct layout *layout,
                       struct error *error)
{
    struct sample samples[sizeof delimiters - 1] = {};
    struct candidate best = {};
    for (int d = 0; delimiters[d]; d++) {
        record_seek(reader, text, 1, delimiters[d]);
        if (take_sample(reader, &samples[d], error) < 0)
            return -1;
        for (int i = 0; i < samples[d].count; i++)
            if (is_better(assess(&samples[d], i), best))
                best = assess(&samples[d], i);
    }
    if (!best.shape)
        return error_set(error, "it is empty");
    const struct shape *header = best.shape, *data = headless_row(best);
    if (data && (data == best.sample->shapes || data[-1].words < 2))
        return error_set(error, "line %d holds numbers, but no row above it names the columns",
                         data->line);
    /* The rows do not fit the words above them. Reading on will say how. */
    if (data)
        header = data - 1;
    *layout =
        (struct layout){delimiters[best.sample - samples], header->start, header->line, {'.', 0}};
    return 0;
}

static int find_decimal_mark(struct record_reader *reader, struct layout *layout,
                             struct error *error)
{
    long seen[EITHER_MARK + 1] = {};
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
    /* Between commas, 1.234 is no thousand just because some quoted cell reads "1,5". */
    if (!seen[POINT_MARK] == !seen[COMMA_MARK] || layout->notation.decimal == layout->delimiter)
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
