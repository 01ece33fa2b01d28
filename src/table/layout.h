/* Settles how a file spells its table: the delimiter, the header row and the decimal mark. */
#pragma once

#include "base/error.h"
#include "table/number.h"

struct layout {
    char delimiter;
    const char *header;
    int header_line;
    struct notation notation;
};

/* Reads from `text`, which the reader was created on. An error does not name the file. */
int layout_settle(struct record_reader *reader, const char *text, struct layout *layout,
                  struct error *error);
