/* The table that collect adds to. It is also the record of which runs need not be made again. */
#pragma once

#include "report/trials.h"

/* Like trials_read, but a file that is absent or empty has no rows. */
int store_read(struct trials *trials, const char *path, struct error *error);

/*
 * Adds the rows, in the place of any that the table has from the same runs. The table is replaced
 * whole, and other processes that add to it wait their turn.
 */
int store_add(const char *path, const struct trials *added, struct error *error);

/* Adds to `trials` the rows in a file, or in the nodes' files in a directory. */
int store_gather(struct trials *trials, const char *path, struct error *error);
