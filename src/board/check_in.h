/*
 * How the ranks that carry the library find each other on a node, with no help from those that
 * don't. They check in before MPI starts; afterwards the first to arrive seals the list.
 */
#pragma once

#include "base/error.h"
#include "base/file.h"
#include "board/board.h"

struct check_in {
    struct board *board; /* null unless checked in */
    int seat;
    int file;
    struct path path;
};

/* Takes a seat on the board of this user, node and job. With no `job`, on a private board. */
int check_in_enter(struct check_in *check_in, const char *job, struct error *error);

/*
 * Seals the list and waits, for a bounded time, until all on it have arrived. Every one of them
 * gets the same answer: whether they are distinct ranks of one world, in one PID namespace. A
 * caller that cannot go on passes a world_size of 0, which ends the wait for all.
 */
bool check_in_arrive(struct check_in *check_in, int world_rank, int world_size);

/* Why that answer was no. */
const char *check_in_obstacle(const struct check_in *check_in);

void check_in_leave(struct check_in *check_in);

/* Removes this user's boards that jobs left when they were killed while MPI was starting. */
void check_in_sweep();
