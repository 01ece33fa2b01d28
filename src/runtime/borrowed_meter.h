/* Socket power from the root keeper, where only root may read the energy counters. */
#pragma once

#include "runtime/governor.h"
#include "runtime/watch.h"

/* Gives `watch` such a meter for each socket that has none, if the job can hold that socket. */
void borrowed_meter_offer(struct governor *governor, struct watch *watch);
