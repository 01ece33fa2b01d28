/* Finds the results in the files and directories that a user names. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/*
 * Returns an array of objects that each have a "kind". One job alone is of kind "job"; more, or
 * a directory of them, make one "site". A bad file in a directory is told of and left out.
 */
json_t *sources_load(char *const paths[], int count, struct error *error);
