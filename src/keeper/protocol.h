/* What a client asks of the keeper, one struct a message. Each request gets one reply. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum keeper_verb {
    KEEPER_RECOVER, /* put back whatever dead keepers left */
    KEEPER_ACQUIRE,
    KEEPER_SET,
    KEEPER_RELEASE,
};

struct keeper_request {
    uint32_t verb;
    int32_t package;
    char backend[16];   /* acquire */
    double floor_share; /* acquire */
    double watts;       /* set */
};

struct keeper_reply {
    struct error failure; /* empty on success */
    double watts;         /* the cap now in force */
};
