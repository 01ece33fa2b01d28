/* Writes down what happened on this node, as a report of one node. */
#pragma once

#include "report/history.h"
#include "runtime/governor.h"
#include "runtime/watch.h"

/* A snapshot is a run that has not `finished`. */
json_t *describe_run(const struct watch *watch, const struct governor *governor,
                     struct history *const histories[MAX_SOCKETS], bool finished);

/* How many nodes the job has, if they are all like this one. */
double describe_node_count(const struct job *job);
