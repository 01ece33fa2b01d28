/* Training data from the simulated chips, in virtual time. */
#pragma once

#include <stdint.h>
#include <stdio.h>

/* Writes CSV: random programs under random caps, each labelled with its best cap within 5%. */
void sweep_write(FILE *out, long rows, uint64_t seed);
