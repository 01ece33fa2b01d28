/* Reads the CSV of tune or cluster as a result of kind "tuning" or "clusters", with its "rows". */
#pragma once

#include "base/error.h"
#include "report/json.h"

json_t *csv_result_load(const char *path, struct error *error);
