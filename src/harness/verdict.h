/* What a benchmark's results come to, in one sentence. */
#pragma once

#include "base/file.h"
#include "report/json.h"

/*
 * It speaks of the first variant with a budget, or else of the one with the best energy-delay
 * product. A budget counts as kept or broken only where the whole interval is on one side of it.
 */
struct path verdict_of(const json_t *results);
