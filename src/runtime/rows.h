/* Saves what the policy has measured as trials (see report/trials.h), if the user asked for that.
 */
#pragma once

#include "runtime/governor.h"

/* Start one zeroed. */
struct rows {
    bool announced, closed;
    int rounds_saved;
    double saved_at_s;
};

/* For the end of each interval: saves now and then, so that a job that is killed loses little. */
void rows_review(struct rows *rows, struct job *job, const struct governor *governor);

/* For the end of the job. */
void rows_save(struct job *job, const struct governor *governor);
