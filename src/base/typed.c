#include "base/typed.h"

#include <ctype.h>
#include <string.h>

char *typed_trim(char *text)
{
    static const char blanks[] = " \t\f\v";
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length > 0 && strchr(blanks, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

char *typed_unquote(char *text)
{
    char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : nullptr;
    if (!closing || closing[1])
        return text;
    *closing = '\0';
    return text + 1;
}

static void cut_comment(char *line)
{
    for (char *at = line; *at; at++) {
        char *closing = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : nullptr;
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

int typed_open(struct typed_lines *lines, const struct bytes *file, struct error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *lines = (struct typed_lines){file->data, 0};
    if (strncmp(file->data, byte_order_mark, strlen(byte_order_mark)) == 0)
        lines->rest += strlen(byte_order_mark);
    return strlen(file->data) < file->size ? error_set(error, TYPED_NOT_UTF8) : 0;
}

int typed_next(struct typed_lines *lines, struct path *line, struct error *error)
{
    const size_t length = strcspn(lines->rest, "\r\n");
    struct path whole = path_format("%.*s", (int)length, lines->rest);
    lines->rest += length;
    lines->rest += *lines->rest == '\r';
    lines->rest += *lines->rest == '\n';
    lines->count++;
    blank_no_break_spaces(whole.text);
    cut_comment(whole.text);
    *line = path_format("%s", typed_trim(whole.text));
    return length < sizeof whole.text ? 0 : error_set(error, TYPED_TOO_LONG);
}
