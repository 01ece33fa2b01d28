/* Writes down what happened on this node, as a report of one node. */
#pragma once

#include "report/json.h"
#include "runtime/governor.h"
#include "runtime/watch.h"

json_t *describe_run(const struct job *job, const struct watch *watch,
                     const struct governor *governor);
