/* A node of a replayed job: what its sockets draw, and what its policy sees and decides. */
#pragma once

#include "replay/run.h"

/* What the job as a whole did over some time. Times are in intervals. */
struct stretch {
    double time[MAX_STAGES];
    double costed[MAX_STAGES]; /* iterations, each weighted by its cost */
    double iterations;
    double ended; /* the iterations that ended, each with a call of MPI */
};

/* Where the job stands. */
struct moment {
    struct stretch so_far;
    double now, wall_s;
    int stage;
    double cost, iteration, iteration_done, call_age;
};

struct node_socket {
    struct effort efforts[MAX_STAGES];
    double luck;   /* a factor on its work in this interval */
    double ahead;  /* how far its time at work is ahead of an even pace through the iteration */
    double last_w; /* its power in the interval before */
};

struct node {
    const struct job *job;
    const struct driver *driver;
    int first_socket;
    struct random luck, meter_noise;
    void *policy; /* null if there is none, or once it has given up */
    struct decision decision;
    struct node_socket sockets[NODE_SOCKETS];
    struct stretch before; /* the job up to the start of its running interval */
    int stage;
    long intervals;
    double energy;
};

/* Fails without memory. */
int node_start(struct node *node, const struct job *job, const struct driver *driver, int index);

/* Adds its share to the result, and frees it. */
void node_finish(struct node *node, struct result *result);

/* Draws the interval's luck, and applies the caps. */
void node_start_interval(struct node *node);

/* Raises `slowest` to its sockets' work in an iteration of each stage. */
void node_hold_up(const struct node *node, double slowest[MAX_STAGES]);

/* What any node sees of the job between two moments. */
struct glance node_view(const struct conditions *conditions, const struct moment *from,
                        const struct moment *to);

/* Returns whether the policy cut the interval short, and so may have changed the caps. */
bool node_glance(struct node *node, const struct glance *glance, const struct moment *moment);

void node_end_interval(struct node *node, const struct moment *moment);
