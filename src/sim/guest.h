/* A job on the simulated node. It makes itself known by connecting to the node's sampler service.
 */
#pragma once

#include "board/reader.h"
#include "sim/rank.h"

/* What the node's chips have counted since it started. */
struct counts {
    double seconds;
    double events[CHIP_COUNT][COUNTER_COUNT];
};

struct guest {
    int connection;
    int rank_count; /* 0 until it has introduced itself */
    struct rank *ranks;
    const struct board *board;
    struct board_reader *reader;
    struct counts counts_at_last_read;
    int event_set, event_set_count;
};

/* Returns the listening socket. */
int guest_listen(const char *sysroot, struct error *error);

/* Answers one message. Returns false if the guest has left. */
bool guest_serve(struct guest *guest, const struct counts *counts, struct random *random);

/* Brings each rank's mpi_share up to date. */
void guest_look(struct guest *guest);

void guest_close(struct guest *guest);
