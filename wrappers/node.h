/* The node communicator: the ranks on one board, and no others. */
#pragma once

#include "abi.h"
#include "board/board.h"

struct node {
    const struct abi *abi;
    handle communicator; /* none for a rank that is alone */
    const struct board *board;
    int leader; /* the seat of the rank bound lowest; of several, the first in the world */
};

/*
 * All on the board must call this, and from inside MPI_Init: later, a pending wildcard receive
 * would hang Open MPI.
 */
void node_form(struct node *node, const struct abi *abi, const struct board *board);

/* Waits until every rank has called this or one has died. MPI makes progress meanwhile. */
void node_disband(struct node *node);
