/* The few lines on stderr that end a job. */
#pragma once

#include "report/json.h"

/* `path` is where the report went, or NULL. */
void summary_print(const json_t *report, const char *path);
