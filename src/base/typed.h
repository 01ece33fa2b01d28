/* The lines of a file that a person typed, with the habits of shells, editors and web pages. */
#pragma once

#include "base/bytes.h"
#include "base/file.h"

enum { MAX_TYPED_BYTES = 1 << 20 };

#define TYPED_NOT_UTF8 "this is not UTF-8 text; save the file as UTF-8"
#define TYPED_TOO_LONG "the line is longer than 4095 bytes"

struct typed_lines {
    const char *rest; /* empty at the end */
    int count;        /* of the lines taken */
};

/* The file's bytes must outlive the lines. Neither this error nor the next names file or line. */
int typed_open(struct typed_lines *lines, const struct bytes *file, struct error *error);

/*
 * Takes a line, less the blanks around it and its comment, which starts with # or ; outside words
 * and quotes. A line that is too long fails, and comes back empty.
 */
int typed_next(struct typed_lines *lines, struct path *line, struct error *error);

/* These two shorten the text in place, and return its new start. */
char *typed_trim(char *text);
char *typed_unquote(char *text);
