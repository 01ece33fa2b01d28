/* The views of pcap-mpi report. A result of another command prints as that command prints it. */
#pragma once

#include "report/view.h"

/* null if the result's kind is not known. */
const struct view *report_view_of(const json_t *result);
