/* A node of a replayed job: what its sockets draw, and what its policy sees and decides. */
#pragma once

#include "replay/run.h"

/* What the job as a whole did during an interval. Times are in intervals. */
struct stretch {
    double time[MAX_STAGES];
    double costed[MAX_STAGES]; /* iterations, each weighted by its cost */
    double iterations;
    double ended; /* the iterations that ended, each with a call of MPI */

    /* As the interval ended: */
    double wall_s;
    int stage;
    double cost, iteration, iteration_done, call_age;
};

struct node_socket {
    struct effort efforts[MAX_STAGES];
    double ahead;  /* how far its time at work is ahead of an even pace through the iteration */
    double last_w; /* its power in the interval before */
};

struct node {
    const struct job *job;
    const struct driver *driver;
    int first_socket;
    struct random random;
    void *policy; /* NULL if there is none, or once it has given up */
    struct decision decision;
    struct node_socket sockets[NODE_SOCKETS];
    int stage;
    long intervals;
    double energy;
};

/* Fails without memory. */
int node_start(struct node *node, const struct job *job, const struct driver *driver, int index);

/* Adds its share to the result, and frees it. */
void node_finish(struct node *node, struct result *result);

/* Applies the caps, and raises `slowest` to its sockets' work in an iteration of each stage. */
void node_start_interval(struct node *node, double slowest[MAX_STAGES]);

void node_end_interval(struct node *node, const struct stretch *stretch);
