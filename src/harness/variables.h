/* The variables of a suite: those built in, those of its files, and those of the command line. */
#pragma once

#include "base/file.h"
#include "report/json.h"

/* Adds one whose value is taken as it is, such as a path. */
int variables_put_literal(json_t *variables, const char *name, const char *value,
                          struct error *error);

/* Adds {here}, the directory of `suite_path`, and {data} and {cores}. */
int variables_put_built_in(json_t *variables, const char *suite_path, struct error *error);

/* Adds those of the [suite] and [variables] sections of one file, over any of the same name. */
int variables_put_sections(json_t *variables, const json_t *sections, struct error *error);

/* Changes one by "NAME=VALUE". */
int variables_override(json_t *variables, const char *assignment, struct error *error);

/* A variable's value, which must be a whole number from `low` to `high`. */
json_t *variables_integer(const json_t *variables, const char *name, long low, long high,
                          struct error *error);
