/* The caps that an open loop chooses from, and that a campaign tries. */
#pragma once

#include "control/policy.h"

/* Without PCAP_MPI_ALLOWED_CAPS there are this many: 100, 90, ... 50% of the cap found. */
enum { DEFAULT_GRID_SIZE = 6 };

/* The allowed caps, each brought within the range, from the highest down. */
struct number_list grid_of(const struct number_list *allowed_w, struct cap_range range);
