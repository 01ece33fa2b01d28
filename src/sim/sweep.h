/* Training data from the simulated chips, in virtual time. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Writes trials of random programs, in whole cases of six caps, until there are enough rows. */
void sweep_write(FILE *out, long rows, uint64_t seed);
