/* Cuts a table's text into records of cells. */
#pragma once

enum { MAX_COLUMNS = 4096 };

/* Without its quotes and the blanks around it. No zero byte ends it. */
struct cell {
    const char *text;
    int length;
};

/* Cells are short, and most differ at once, so a call of strncmp would cost more than this. */
static inline bool cell_is(struct cell cell, const char *text)
{
    for (int i = 0; i < cell.length; i++)
        if (cell.text[i] != text[i])
            return false;
    return !text[cell.length];
}

struct record {
    const char *start; /* in the text */
    int line;          /* on which it starts */
    int count;
    int extent; /* cells up to the last that is not empty */
    struct cell cells[MAX_COLUMNS];
    double numbers[MAX_COLUMNS]; /* of the cells that scan_number could read; else NaN */
    const char *fault;           /* why it could not be read, or null */
};

struct record_reader;

/* There must be a zero byte at `end`. */
struct record_reader *record_reader_create(const char *text, const char *end);
void record_reader_destroy(struct record_reader *reader);

/* Goes to the start of a record, and sets the delimiter from there on. */
void record_seek(struct record_reader *reader, const char *start, int line, char delimiter);

/* Sets the decimal mark for `numbers`, of which there are none while it is 0, as at first. */
void record_scan_numbers(struct record_reader *reader, char decimal);

/* The next record that is not wholly empty, valid until the next call; null at the end. */
const struct record *record_next(struct record_reader *reader);

/* The same, but it may leave out all cells after the first `wanted`. */
const struct record *record_next_cells(struct record_reader *reader, int wanted);

/* Whether only empty records are left. */
bool record_is_last(const struct record_reader *reader);

/* How many lines are left to read. */
long record_lines_left(const struct record_reader *reader);
