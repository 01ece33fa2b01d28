/* A file that is written with stdio, and appears whole or not at all. */
#pragma once

#include "base/error.h"

#include <stdio.h>

struct draft {
    FILE *out;
    char *text;
    size_t size;
};

/* The draft must stay where it is until it is closed. */
int draft_open(struct draft *draft, struct error *error);

/* Puts what was written in the place of `path`, or, if that is null, drops it. */
int draft_close(struct draft *draft, const char *path, struct error *error);
