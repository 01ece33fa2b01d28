/* What caps cost during a span that belongs to no phase. In doubt it is charged in full. */
#pragma once

#include "control/phase.h"

/* `before` and `after` are the phases around it; either may be null. */
struct account stray_account(const struct span *span, const struct phase *before,
                             const struct phase *after);
