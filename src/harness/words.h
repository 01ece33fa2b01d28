/*
 * A suite's {variables} and command lines. No shell sees them: a command is cut into words first,
 * so whatever a variable holds stays within its word.
 */
#pragma once

#include "base/file.h"
#include "report/json.h"

/*
 * `variables` maps each name to {value, place}, with "literal": true if braces in the value mean
 * nothing. {a*b} is a product of whole numbers. An empty variable is one that the user must set.
 */
int words_expand(const char *text, const json_t *variables, struct path *expanded,
                 struct error *error);

/* The array of a command's words. Quotes group; single ones also keep {braces} as they are. */
json_t *words_split(const char *text, const json_t *variables, struct error *error);

/* Prints words so that a shell would read them back. */
void words_print(const json_t *words, FILE *out);
