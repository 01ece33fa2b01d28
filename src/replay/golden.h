/* A policy to compare with: golden-section search on energy times delay, as PowerSched does it. */
#pragma once

#include "control/policy.h"

extern const struct policy_ops golden_policy;
