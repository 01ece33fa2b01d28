/* What happened on one socket over a stretch of time, and means over several such stretches. */
#pragma once

#include "hardware/counter.h"

/* Whatever was not measured is NaN. MPI figures cover the ranks that may run on the socket. */
struct sample {
    double power_w;
    double cap_w;
    double mpi_share;               /* of the time, spent inside MPI by the mean rank */
    double least_mpi_share;         /* the same for the rank that waits least */
    double calls_per_s;             /* blocking and posting calls of the mean rank */
    double polls_per_s;             /* polling calls of the mean rank */
    double marks_per_s;             /* pcap_mpi_progress calls of the mean rank */
    double counters[COUNTER_COUNT]; /* events a second on the whole socket */
};

/* Start one zeroed. */
struct sample_mean {
    struct sample sum;
    struct sample seconds;
};

/* A sample in which nothing was measured. */
struct sample sample_missing();

void sample_mean_add(struct sample_mean *mean, const struct sample *sample, double seconds);

/* Each figure's mean over the time for which it was measured. */
struct sample sample_mean_get(const struct sample_mean *mean);
