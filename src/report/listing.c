#include "report/listing.h"

#include "table/writer.h"

#include <stdarg.h>
#include <string.h>

enum { MAX_COLUMNS = 32 };

struct cell {
    char text[400];
};

static const json_t *find(const json_t *row, const char *key)
{
    const char *dot = strchr(key, '.');
    return dot ? find(json_object_getn(row, key, dot - key), dot + 1) : json_object_get(row, key);
}

static void disarm(char *text)
{
    for (unsigned char *byte = (unsigned char *)text; *byte; byte++) {
        if (byte[0] == 0xc2 && byte[1] >= 0x80 && byte[1] < 0xa0) /* U+0080 to U+009F */
            byte[0] = byte[1] = '?';
        else if (*byte < ' ' || *byte == 0x7f)
            *byte = '?';
    }
}

void listing_line(FILE *out, const char *format, ...)
{
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    disarm(text);
    fprintf(out, "%s\n", text);
}

static const char *words(const json_t *value)
{
    if (json_is_boolean(value))
        return json_is_true(value) ? "yes" : "no";
    return json_is_string(value) ? json_string_value(value) : "";
}

static struct cell format_cell(const json_t *value, int decimals)
{
    struct cell cell;
    if (json_is_number(value))
        snprintf(cell.text, sizeof cell.text, "%.*f", decimals, json_number_value(value));
    else
        snprintf(cell.text, sizeof cell.text, "%s", words(value));
    disarm(cell.text);
    return cell;
}

static int count_characters(const char *text)
{
    int count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

struct layout {
    const struct column *column;
    int width;
    bool numeric;
};

static int lay_out(const json_t *rows, size_t count, const struct column *column,
                   struct layout layouts[MAX_COLUMNS])
{
    int shown = 0;
    for (; column->key && shown < MAX_COLUMNS; column++) {
        struct layout layout = {.column = column};
        for (size_t r = 0; r < count && column->title; r++) {
            const json_t *value = find(json_array_get(rows, r), column->key);
            const int width = count_characters(format_cell(value, column->decimals).text);
            layout.width = width > layout.width ? width : layout.width;
            layout.numeric |= json_is_number(value);
        }
        if (layout.width > 0 && count_characters(column->title) > layout.width)
            layout.width = count_characters(column->title);
        if (layout.width > 0)
            layouts[shown++] = layout;
    }
    return shown;
}

/* Without a row, it prints the titles. */
static void print_row(const json_t *row, const struct layout *layouts, int count, FILE *out)
{
    int owed = 0; /* spaces, which the end of the line forgives */
    for (const struct layout *layout = layouts; layout < layouts + count; layout++) {
        const struct cell cell =
            format_cell(find(row, layout->column->key), layout->column->decimals);
        const char *text = row ? cell.text : layout->column->title;
        const int padding = layout->width - count_characters(text);
        owed += 2 + (layout->numeric ? padding : 0);
        if (*text) {
            fprintf(out, "%*s%s", owed, "", text);
            owed = 0;
        }
        owed += layout->numeric ? 0 : padding;
    }
    putc('\n', out);
}

void listing_print(const json_t *rows, const struct column *columns, size_t most_rows, FILE *out)
{
    const size_t all = json_array_size(rows), count = all < most_rows ? all : most_rows;
    struct layout layouts[MAX_COLUMNS];
    const int shown = lay_out(rows, count, columns, layouts);
    print_row(nullptr, layouts, shown, out);
    for (size_t r = 0; r < count; r++)
        print_row(json_array_get(rows, r), layouts, shown, out);
    if (all > count)
        fprintf(out, "  and %zu more\n", all - count);
}

void listing_write_csv(const json_t *rows, const struct column *columns, FILE *out)
{
    struct table_writer writer = {.out = out};
    for (const struct column *column = columns; column->key; column++) {
        struct cell name;
        snprintf(name.text, sizeof name.text, "%s", column->key);
        for (char *dot = name.text; (dot = strchr(dot, '.'));)
            *dot = '_';
        table_write_text(&writer, name.text);
    }
    table_end_row(&writer);
    const json_t *row;
    size_t r;
    json_array_foreach (rows, r, row) {
        for (const struct column *column = columns; column->key; column++) {
            const json_t *value = find(row, column->key);
            if (json_is_number(value))
                table_write_number(&writer, json_number_value(value));
            else
                table_write_text(&writer, words(value));
        }
        table_end_row(&writer);
    }
}
