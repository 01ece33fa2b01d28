/* A job's report, flattened into arrays of rows. */
#pragma once

#include "report/json.h"

/* Each socket, and each step of each socket's history. */
json_t *job_socket_rows(const json_t *report);
json_t *job_history_rows(const json_t *report);

/* The ranks that are listed, node by node. */
json_t *job_rank_rows(const json_t *report);

/* The reasons of all sockets together, with the longest in force first. */
json_t *job_reason_rows(const json_t *report);

/* The phases of each socket. */
json_t *job_phase_rows(const json_t *report);
