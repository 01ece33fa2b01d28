/* Workloads drawn at random. Each function changes a steady workload on one node. */
#pragma once

#include "replay/workload.h"

/* Their curves follow the formula. */
void draw_steady(struct workload *workload, struct random *random);
void draw_phased(struct workload *workload, struct random *random);
void draw_cluster(struct workload *workload, struct random *random);

/* Their curves have plateaus, knees and steps. Policy auto is not tuned with these. */
void draw_odd_steady(struct workload *workload, struct random *random);
void draw_odd_phased(struct workload *workload, struct random *random);
void draw_odd_drifting(struct workload *workload, struct random *random);
void draw_odd_imbalanced(struct workload *workload, struct random *random);
void draw_odd_cluster(struct workload *workload, struct random *random);
