/* Keeps CPUs busy with arithmetic, so that their socket draws power that a cap can take away. */
#pragma once

#include "base/cpus.h"
#include "base/error.h"

struct load;

/* One thread on each of `cpus`. Fails if the caller may not run on one of them. */
struct load *load_create(const struct cpus *cpus, struct error *error);
void load_destroy(struct load *load);
