/* One HTML file that holds its data, scripts and styles; these come from share/pcap-mpi/page. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* `results` is an object, or an array of them, each of a "kind" that page.js knows. */
int page_save(const json_t *results, const char *path, struct error *error);
