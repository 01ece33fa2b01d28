/*
 * Keeps a node in step with the others of its job. The job runs at the pace of the node that aims
 * slowest, and that pace is all that the nodes can see of each other. Through it alone they must
 * agree on two things: how much of a wait is needed, and how slow to go. So all nodes spend the
 * same intervals on the same errand, and what they learn there depends on nothing private.
 */
#pragma once

enum errand {
    ERRAND_CRUISE, /* all aim for the agreed slowdown */
    ERRAND_PROBE,  /* each aims for a share of what it takes for the needed wait */
    ERRAND_VOTE,   /* each aims for the slowdown that it would like */
};

/* One for each phase. Waits and slowdowns are shares of an uncapped iteration. */
struct convoy {
    double needed_wait; /* the least in the job, which may be on another node */
    double wanted;      /* the slowdown that the keenest node would like */
    double probed, age; /* in intervals: on probes, and since the opening ones */
    enum errand errand; /* of the running interval */
    double aim, most;   /* its slowdown, and the most that other nodes can make of it */
};

/* All but the wish are alike on all nodes. */
struct orders {
    double wish; /* the slowdown that this node would choose */
    double budget;
    double ceiling; /* the most slowdown that can be kept up */
    double credit;  /* in intervals: what a probe may spend */
    double draw;    /* from 0 to 1, new in each interval */
};

/* `least_wait` is of this node's sockets. */
void convoy_start(struct convoy *convoy, double least_wait);

/* Sets the errand and the aim for the next interval. */
void convoy_steer(struct convoy *convoy, const struct orders *orders);

/* The node cannot keep to the aim, so the interval will teach nothing. */
void convoy_call_off(struct convoy *convoy);

/* `reached` is the slowdown that this node's caps alone should have caused. */
void convoy_learn(struct convoy *convoy, double slowdown, double reached, double intervals);
