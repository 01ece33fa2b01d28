/* Writes CSV cell by cell. A failure shows in ferror() of the stream. */
#pragma once

#include <stdio.h>

/* Start one as `(struct table_writer){.out = stream}`. */
struct table_writer {
    FILE *out;
    bool within_row;
};

/* Quoted where needed. Text that a spreadsheet would run as a formula gets a ' in front. */
void table_write_text(struct table_writer *writer, const char *text);

/* With ten significant digits. What is not finite becomes an empty cell. */
void table_write_number(struct table_writer *writer, double number);

void table_end_row(struct table_writer *writer);
