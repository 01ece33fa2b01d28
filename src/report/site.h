/* Sums up many jobs. Simulated jobs never share a row with measured ones. */
#pragma once

#include "report/json.h"

/* The little that a site keeps of a job's report, which came from `path`. */
json_t *site_job(const json_t *report, const char *path);

/* A result of kind "site", from an array of those. */
json_t *site_total(json_t *jobs);
