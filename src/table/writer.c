#include "table/writer.h"

#include <math.h>
#include <string.h>

static void start_cell(struct table_writer *writer)
{
    if (writer->within_row)
        putc(',', writer->out);
    writer->within_row = true;
}

void table_write_text(struct table_writer *writer, const char *text)
{
    start_cell(writer);
    char first = text[strspn(text, " \t\r\n")];
    bool is_formula = first && strchr("=+-@", first);
    bool quoted = is_formula || first == '#' || strpbrk(text, ",;|\t\r\n\"");
    if (!quoted) {
        fputs(text, writer->out);
        return;
    }
    fputs(is_formula ? "\"'" : "\"", writer->out);
    for (; *text; text++) {
        if (*text == '"')
            putc('"', writer->out);
        putc(*text, writer->out);
    }
    putc('"', writer->out);
}

void table_write_number(struct table_writer *writer, double number)
{
    start_cell(writer);
    if (isfinite(number))
        fprintf(writer->out, "%.10g", number);
}

void table_end_row(struct table_writer *writer)
{
    putc('\n', writer->out);
    writer->within_row = false;
}
