/* The leases of one client of the keeper. */
#pragma once

#include "base/common.h"
#include "keeper/lease.h"
#include "keeper/protocol.h"

/* Start one with only `sysroot` set. */
struct session {
    const char *sysroot;
    struct {
        int package;
        struct lease *lease;
    } sockets[MAX_SOCKETS];
};

struct keeper_reply session_answer(struct session *session, const struct keeper_request *request);

/* Restores every cap, and keeps trying for a while if a device is busy. */
void session_end(struct session *session);
