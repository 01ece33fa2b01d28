/* Saves what the policy has measured as training rows, if the user asked for that. */
#pragma once

#include "runtime/governor.h"

void rows_save(struct job *job, const struct governor *governor);
