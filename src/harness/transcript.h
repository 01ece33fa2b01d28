/* Reads an application's own verdict and time from what it printed, line by line. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/* Refuses what is not a POSIX extended regular expression with at least that many (groups). */
int transcript_check_pattern(const char *pattern, size_t groups, struct error *error);

/* Fails unless each of the application's `expect` patterns matches a line, and no `reject` does. */
int transcript_judge(const char *path, const json_t *application, struct error *why);

/* The group of the last match of `time`, or the sum over those of `time_parts`; else NaN. */
double transcript_seconds(const char *path, const json_t *application);
