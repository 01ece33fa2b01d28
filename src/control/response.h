/* How one socket responds to its cap, in one phase of a job. */
#pragma once

#include "control/curve.h"
#include "control/pace.h"

struct response {
    bool can_cap;
    bool advised;      /* the advisor has had its say */
    bool paced;        /* its own speed has been read */
    bool metered;      /* and its power */
    double wait;       /* the share of time in MPI when nothing is capped; NaN if not in the job */
    double wait_basis; /* in intervals */
    double false_wait; /* the share of that which a cap stretches all the same; see slack.c */
    double overrun, overrun_basis; /* how much longer its work takes under caps than expected */
    struct curve speed;            /* of its own work: progress for each second outside MPI */
    struct curve power;

    /* Its rate against the mean socket's, summed over reference [0] and exposed [1] time. */
    double lead[2], lead_intervals[2];

    double intervals_at[1 + CURVE_KNOTS];
    struct sample_mean uncapped;
};

/* From the first span that the phase spends uncapped. Start with a zeroed one. */
void response_start(struct response *response, int socket, const struct span *span,
                    struct cap_range range);

/* Whether the span had a reading of the socket's speed, or of its power. */
bool response_read_speed(const struct response *response, int socket, const struct span *span,
                         struct reading *reading);
bool response_read_power(const struct response *response, int socket, const struct span *span,
                         struct reading *reading);

/* `unseen` is the time since the phase was last seen, in intervals. */
void response_learn(struct response *response, int socket, const struct span *span, double unseen);

/* The share of the time that is work, when `wait` of it is spent in MPI. */
double response_work(const struct response *response, double wait);

double response_power_w(const struct response *response, double depth);

/* The share by which caps have set it behind the mean socket, which it need not wait for. */
double response_lag(const struct response *response);
