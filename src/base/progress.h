/* Tells on stderr how far long work has come, and how long the rest will take. */
#pragma once

#include <pthread.h>

struct progress {
    const char *activity;
    double total, done, skipped; /* in any unit of work */
    double started_s, next_report_s;
    bool on_terminal, shown;
    pthread_mutex_t lock;
};

/* Work that ends within two seconds shows nothing, nor does any whose activity is null. */
void progress_start(struct progress *progress, const char *activity, double total);

/* These two take null, and may be called from any thread. Skipped work took no time. */
void progress_add(struct progress *progress, double work);
void progress_skip(struct progress *progress, double work);

void progress_end(struct progress *progress);
