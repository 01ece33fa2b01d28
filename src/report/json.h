/* The report's conventions for values: what was not measured is null. */
#pragma once

#include <jansson.h>

#define REPORT_FORMAT 1

/* A number, or null for NaN. */
json_t *json_measured(double value);

/* The number under `key`, or NaN. */
double json_measurement(const json_t *object, const char *key);

/* A string, with '?' for the bytes of a name that is not UTF-8; null for NULL or "". */
json_t *json_text(const char *text);

/* The string under `key`, or "". */
const char *json_text_at(const json_t *object, const char *key);
