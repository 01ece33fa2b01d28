/* The leases of one client of the keeper. */
#pragma once

#include "keeper/warden.h"

/* Start one with only the first two set. */
struct session {
    const char *sysroot;
    struct warden *warden; /* null in a keeper that runs as its client's user */
    struct {
        int package;
        struct lease *lease;
    } sockets[MAX_SOCKETS];
};

/* `request` may hold any bytes at all. */
struct keeper_reply session_answer(struct session *session, struct keeper_request request);

/* Restores every cap, and keeps trying for a while if a device is busy. Fails if any stays. */
int session_end(struct session *session);
