/* The report's conventions for values: what was not measured is null. */
#pragma once

#include <jansson.h>

#define REPORT_FORMAT 1

/* A number, or null for NaN. */
json_t *json_measured(double value);

/* The nearest whole number, which is quick to write and read; null for NaN. */
json_t *json_rounded(double value);

/* The number under `key`, or NaN. */
double json_measurement(const json_t *object, const char *key);

/* A string, with '?' for the bytes of a name that is not UTF-8; null for null or "". */
json_t *json_text(const char *text);

/* The string under `key`, or "". */
const char *json_text_at(const json_t *object, const char *key);

/* Element `i` of the array under `key`, or null. */
json_t *json_element(const json_t *object, const char *key, size_t i);

/* The object under `key`, which is created if there is none. */
json_t *json_entry(json_t *object, const char *key);

/* Adds to the number under `key`, unless `amount` is NaN, and returns the sum. */
double json_add(json_t *object, const char *key, double amount);

/* A new array of an object's values. */
json_t *json_values(json_t *object);

/* Sorts an array of objects by their numbers under `key`; those without one come last. */
enum direction { DESCENDING = -1, ASCENDING = 1 };
void json_sort(json_t *array, const char *key, enum direction direction);
