/* The inside of a table, shared by the code that reads it and the code that looks things up. */
#pragma once

#include "base/bytes.h"
#include "table/layout.h"
#include "table/table.h"

struct column {
    char *name;
    double *numbers;
    int counts[CELL_WORD + 1]; /* of each kind of cell */
    int first_word_row;
    char first_word[48];
    struct labels labels; /* made when first asked for */
};

struct table {
    char *path;
    struct bytes file;
    bool is_mapped;
    struct record_reader *reader;
    struct layout layout;
    int column_count, row_count;
    struct column *columns;
    double *numbers;
    struct row {
        const char *start;
        int line;
    } *rows;
};
