/* Time, in seconds. */
#pragma once

#include <poll.h>
#include <sys/types.h>

/* A steady clock with an arbitrary zero. */
double clock_now();

/* Time since 1970, on which nodes agree. */
double clock_wall();

/* CPU time used by the calling thread. */
double clock_thread_cpu();

/* CPU time used by all threads of a process (0: the caller's), or NaN if it has gone. */
double clock_process_cpu(pid_t process);

void clock_sleep(double seconds);

/* poll() up to a `deadline` on the steady clock, which may be INFINITY. Signals don't end it. */
int clock_poll_until(struct pollfd *descriptors, int count, double deadline);
