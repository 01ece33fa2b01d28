/* What /proc tells about another process. */
#pragma once

#include "hardware/topology.h"

enum { MAX_THREADS = 4096 };

struct threads {
    int count;
    pid_t ids[MAX_THREADS];
};

/* Fails with ESRCH if the process has gone, and with E2BIG if it has too many. */
int process_threads(pid_t process, struct threads *threads);

/* Whether it has exited, reaped or not. */
bool process_has_ended(pid_t process);

/* Counts its running threads on each socket; if all sleep, the first one where it ran last. */
void process_locate(pid_t process, const struct topology *topology, int counts[MAX_SOCKETS]);
