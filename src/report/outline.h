/*
 * Lets a rank merge thousands of parts in little time and memory. A part carries an outline of its
 * node, without the long lists. The merge parses that alone, and copies the node's line as it is.
 */
#pragma once

#include "base/error.h"
#include "report/json.h"

#define OUTLINE_KEY "outline"

/* In an outline: the whole node as JSON, which report_text writes in the outline's place. */
#define VERBATIM_KEY "verbatim"

void outline_add(json_t *part);

/* Like report_load, for a part that has an outline; that is all its "nodes" hold. */
json_t *outline_load(const char *path, struct error *error);
