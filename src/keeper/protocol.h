/*
 * What a client asks of the keeper, one struct a message. Each request but a renewal gets one
 * reply. A keeper that ends the session itself sends a last reply, which says why.
 */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* A site's keeper may meet the library of another release. */
enum { KEEPER_PROTOCOL = 1 };

enum keeper_verb {
    KEEPER_RECOVER, /* put back whatever dead keepers left */
    KEEPER_ACQUIRE,
    KEEPER_SET,
    KEEPER_RELEASE,
    KEEPER_RENEW,   /* any request shows that the client still runs; this one does no more */
    KEEPER_MEASURE, /* the root keeper alone: a leased socket's mean power since last asked */
    KEEPER_VERB_COUNT
};

/* For a lock whose holder is on its way out. */
enum { KEEPER_MOST_PATIENCE_MS = 1000 };

struct keeper_request {
    uint32_t protocol;
    uint32_t verb;
    int32_t package;
    uint32_t patience_ms; /* recover, acquire */
    char backend[16];     /* acquire; the root keeper makes its own choice */
    double floor_share;   /* acquire */
    double watts;         /* set */
};

static_assert(sizeof(struct keeper_request) == 48, "A new layout needs a new KEEPER_PROTOCOL.");

struct keeper_reply {
    struct error failure; /* empty on success */
    double watts;         /* the cap now in force, or the power measured */
    int32_t cause;        /* of a failure, as an errno */
    uint32_t last;        /* whether the session ends with this reply */
};
