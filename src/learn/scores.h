/* The results of a search's jobs, whichever thread, process or earlier run has worked them out. */
#pragma once

#include "learn/crew.h"

struct scores;

/* Each job has `width` numbers. */
struct scores *scores_create(const struct crew *crew, int jobs, int width, struct error *error);
void scores_destroy(struct scores *scores);

int scores_put(struct scores *scores, int job, const double *values, struct error *error);

/* null if the job is not done yet. */
const double *scores_peek(struct scores *scores, int job);

/* Waits for the job. null if some thread or process has given up. */
const double *scores_await(struct scores *scores, int job, struct error *error);

/* Ends all waiting, here and in the other processes. Returns -1. */
int scores_give_up(struct scores *scores, const struct error *why);
