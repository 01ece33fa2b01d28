#include "harness/sections.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/spelling.h"

#include <ctype.h>
#include <ini.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20 };

struct reading {
    const char *path;
    const char *rest;
    int lines_read, line_number;
    struct path line; /* whole, since inih cuts lines at 200 bytes and names at 50 */
    json_t *sections;
    struct error *error;
    bool failed;
};

static int fail(struct reading *reading, const char *why)
{
    if (!reading->failed)
        error_set(reading->error, "%s, line %d: %s", reading->path, reading->line_number, why);
    reading->failed = true;
    return 0;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length > 0 && strchr(" \t", text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static char *unquote(char *text)
{
    char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return text + 1;
}

static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        if (closing) {
            at = closing;
        } else if (strchr("#;", *at) && (at == line || isblank(at[-1]))) {
            *at = '\0';
            return;
        }
    }
}

/* They come with text pasted from a web page, and look like blanks. */
static void blank_no_break_spaces(char *line)
{
    while ((line = strstr(line, "\xc2\xa0"))) {
        *line++ = ' ';
        memmove(line, line + 1, strlen(line));
    }
}

static struct path lower_case(const char *text, size_t length)
{
    struct path lower = path_format("%.*s", (int)length, text);
    for (char *letter = lower.text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

static void keep(struct reading *reading, json_t *list, json_t *line)
{
    struct path place = path_format("%s, line %d", reading->path, reading->line_number);
    json_object_set_new(line, "place", json_text(place.text));
    if (json_array_append_new(list, line) < 0)
        fail(reading, "this is not UTF-8 text; save the file as UTF-8");
}

/* inih would pass over a section that has no keys. */
static void open_section(struct reading *reading, char *line)
{
    char *end = line + strlen(line) - 1;
    if (*end != ']') {
        fail(reading, "expected [SECTION]");
        return;
    }
    *end = '\0';
    char *title = trim(line + 1);
    const size_t kind_length = strcspn(title, " \t:");
    char *name = title + kind_length + strspn(title + kind_length, " \t:");
    keep(reading, reading->sections,
         json_pack("{ss ss s[]}", "kind", lower_case(title, kind_length).text, "name",
                   unquote(name), "entries"));
}

static void gather_line(struct reading *reading)
{
    reading->line.text[0] = '\0';
    reading->line_number = reading->lines_read + 1;
    for (bool more = true; more; reading->lines_read++) {
        const size_t length = strcspn(reading->rest, "\r\n");
        if (strlen(reading->line.text) + length >= sizeof reading->line.text) {
            fail(reading, "the line is longer than 4095 bytes");
            return;
        }
        struct path piece = path_format("%.*s", (int)length, reading->rest);
        reading->rest += length;
        reading->rest += *reading->rest == '\r';
        reading->rest += *reading->rest == '\n';
        blank_no_break_spaces(piece.text);
        cut_comment(piece.text);
        char *text = trim(piece.text);
        more = *text && text[strlen(text) - 1] == '\\';
        reading->line = path_format("%s%.*s", reading->line.text, (int)strlen(text) - more, text);
    }
}

static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    if (!*reading->rest || reading->failed)
        return NULL;
    gather_line(reading);
    char *line = reading->line.text;
    if (*line == '[') {
        open_section(reading, line);
        *line = '\0';
    } else if (*line && (int)strcspn(line, "=:") >= (int)strnlen(line, size / 2)) {
        fail(reading, "expected NAME = VALUE");
    }
    snprintf(buffer, size / 2 + 1, "%s", line);
    return buffer;
}

static int take_entry(void *context, const char *section, const char *key, const char *cut_value)
{
    (void)section, (void)cut_value;
    struct reading *reading = context;
    const json_t *last = json_array_get(reading->sections, json_array_size(reading->sections) - 1);
    if (!last)
        return fail(reading, "a [section] must come first");
    char *typed = trim(strpbrk(reading->line.text, "=:") + 1);
    struct path value = path_format("%s", typed);
    keep(reading, json_object_get(last, "entries"),
         json_pack("{ss ss ss}", "key", lower_case(key, strlen(key)).text, "typed", typed, "value",
                   unquote(value.text)));
    return true;
}

json_t *sections_read(const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct bytes file;
    if (bytes_read_file(path, MAX_FILE_BYTES, &file) < 0) {
        error_errno(error, "cannot read %s", path);
        return NULL;
    }
    struct reading reading = {.path = path,
                              .rest = file.data,
                              .line_number = 1,
                              .sections = json_array(),
                              .error = error};
    if (strncmp(file.data, byte_order_mark, strlen(byte_order_mark)) == 0)
        reading.rest += strlen(byte_order_mark);
    if (strlen(file.data) < file.size)
        fail(&reading, "this is not UTF-8 text; save the file as UTF-8");
    if (ini_parse_stream(next_line, &reading, take_entry, &reading) != 0)
        fail(&reading, "expected NAME = VALUE");
    free(file.data);
    if (!reading.failed)
        return reading.sections;
    json_decref(reading.sections);
    return NULL;
}

int sections_blame(const json_t *line, struct error *error)
{
    return error_set(error, "%s: %s", json_text_at(line, "place"), error->text);
}

int sections_check_word(const char *word, const char *const known[], struct error *error)
{
    for (int i = 0; known[i]; i++)
        if (strcmp(word, known[i]) == 0)
            return 0;
    error_set(error, "'%.80s' is not one of", word);
    for (int i = 0; known[i]; i++) {
        if (spelling_is_close(word, known[i]))
            return error_set(error, "'%.80s' is unknown; did you mean '%s'?", word, known[i]);
        error_set(error, "%s%s %s", error->text, i ? "," : "", known[i]);
    }
    return -1;
}
