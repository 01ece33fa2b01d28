/* Holds back the signals that ask a program to stop, so that it can first end what it started. */
#pragma once

#include "base/error.h"

/*
 * From now on SIGINT, SIGTERM, SIGHUP and SIGQUIT are only noted. One that was ignored, as under
 * nohup, stays so. Further calls do nothing.
 */
int interrupts_catch(struct error *error);

/* For a forked child: puts back the signal mask that interrupts_catch found. */
void interrupts_release();

struct interrupts {
    int count;
    int last;           /* a signal's number, or 0 */
    bool from_terminal; /* the last, which so has reached our whole process group */
};

/* Those that have come so far. */
struct interrupts interrupts_noted();

/* Readable from an interrupt, or from a child's end, until the next interrupts_noted. */
int interrupts_descriptor();

/* Sleeps until that descriptor is readable, or until `deadline` (see clock_now). */
void interrupts_wait(double deadline);
