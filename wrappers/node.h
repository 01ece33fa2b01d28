/* The node communicator: the ranks on one board, and no others. */
#pragma once

#include "abi.h"
#include "runtime/runtime.h"

struct node {
    const struct abi *abi;
    handle communicator; /* none for a rank that is alone */
    int rank_count;
    const struct node_rank *ranks; /* in the order of their seats */
};

/*
 * Forms the communicator and exchanges bindings over it. All on the board must call this, and from
 * inside MPI_Init: later, a pending wildcard receive would hang Open MPI.
 */
void node_form(struct node *node, const struct abi *abi, const struct board *board, int seat);

/* The rank bound lowest, and so to the lowest socket; of several, the first in the world. */
int node_leader(const struct node *node);

/* Waits until every rank has called this or one has died. MPI makes progress meanwhile. */
void node_disband(struct node *node);
