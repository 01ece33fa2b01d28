/* An INI file as people type it, with the place of every line kept for messages. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/*
 * Returns [{kind, name, place, entries: [{key, typed, value, place}]}] for the lines "[kind name]"
 * and "key = typed". Kinds and keys are in lower case; `value` lacks any quotes around the whole.
 * A line that ends in a backslash goes on in the next.
 */
json_t *sections_read(const char *path, struct error *error);

/* Puts the place of a section or an entry before the message. Returns -1. */
int sections_blame(const json_t *line, struct error *error);

/* Refuses a word that is none of `known`, which ends in null, and suggests the right one. */
int sections_check_word(const char *word, const char *const known[], struct error *error);
