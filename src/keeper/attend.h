/* A keeper's life with one client. */
#pragma once

#include "keeper/session.h"

/* Holds back every signal, so that none ends us before the caps are back. */
void attend_block_signals();

/* A descriptor for the held-back signals that ask us to stop, and for `other` unless it is 0. */
int attend_watch_signals(int other);

/*
 * Answers the client until it hangs up, dies, falls silent or breaks a rule, or until we are asked
 * to stop. Then ends the session; fails if a cap is not back.
 */
int attend(struct session *session, int connection, pid_t client);

/* Tells a client why it will get no more replies. */
void attend_bid_farewell(int connection, const char *cause);
