#include "harness/sections.h"

#include "base/spelling.h"
#include "base/typed.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    const char *path;
    struct typed_lines lines;
    int line_number;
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
        fail(reading, TYPED_NOT_UTF8);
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
    char *title = typed_trim(line + 1);
    const size_t kind_length = strcspn(title, " \t:");
    char *name = title + kind_length + strspn(title + kind_length, " \t:");
    keep(reading, reading->sections,
         json_pack("{ss ss s[]}", "kind", lower_case(title, kind_length).text, "name",
                   typed_unquote(name), "entries"));
}

/* Joins the lines that end in a backslash. */
static void gather_line(struct reading *reading)
{
    reading->line.text[0] = '\0';
    reading->line_number = reading->lines.count + 1;
    for (bool more = true; more;) {
        struct path piece;
        struct error fault;
        if (typed_next(&reading->lines, &piece, &fault) < 0 ||
            strlen(reading->line.text) + strlen(piece.text) >= sizeof reading->line.text) {
            fail(reading, TYPED_TOO_LONG);
            return;
        }
        const int length = (int)strlen(piece.text);
        more = length > 0 && piece.text[length - 1] == '\\';
        reading->line = path_format("%s%.*s", reading->line.text, length - more, piece.text);
    }
}

static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    if (!*reading->lines.rest || reading->failed)
        return nullptr;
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

static int take_entry(void *context, const char *, const char *key, const char *)
{
    struct reading *reading = context;
    const json_t *last = json_array_get(reading->sections, json_array_size(reading->sections) - 1);
    if (!last)
        return fail(reading, "a [section] must come first");
    char *typed = typed_trim(strpbrk(reading->line.text, "=:") + 1);
    struct path value = path_format("%s", typed);
    keep(reading, json_object_get(last, "entries"),
         json_pack("{ss ss ss}", "key", lower_case(key, strlen(key)).text, "typed", typed, "value",
                   typed_unquote(value.text)));
    return true;
}

json_t *sections_read(const char *path, struct error *error)
{
    struct bytes file;
    if (bytes_read_file(path, MAX_TYPED_BYTES, &file) < 0) {
        error_errno(error, "cannot read %s", path);
        return nullptr;
    }
    struct reading reading = {
        .path = path, .line_number = 1, .sections = json_array(), .error = error};
    struct error fault;
    if (typed_open(&reading.lines, &file, &fault) < 0)
        fail(&reading, fault.text);
    if (ini_parse_stream(next_line, &reading, take_entry, &reading) != 0)
        fail(&reading, "expected NAME = VALUE");
    free(file.data);
    if (!reading.failed)
        return reading.sections;
    json_decref(reading.sections);
    return nullptr;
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
