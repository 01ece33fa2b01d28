/* An [application] section of a suite, checked and with its variables filled in. */
#pragma once

#include "base/error.h"
#include "report/json.h"

/*
 * Adds to `application`: launcher and command (words); timeout; ranks, if the launcher is told
 * them; and where given, directory, simulate_as, time and time_parts (text), expect and reject
 * (lists of text), and environment, prepare, before and check (lists of words).
 */
int application_read(json_t *application, const json_t *section, const json_t *variables,
                     struct error *error);
