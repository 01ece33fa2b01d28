#include "base/progress.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static constexpr double quiet_s = 2;
static constexpr double terminal_period_s = 0.5;
static constexpr double least_log_period_s = 10;

void progress_start(struct progress *progress, const char *activity, double total)
{
    double now = clock_now();
    *progress = (struct progress){.activity = activity,
                                  .total = total,
                                  .started_s = now,
                                  .next_report_s = now + quiet_s,
                                  .on_terminal = isatty(STDERR_FILENO),
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void report(struct progress *progress, double now)
{
    double elapsed_s = now - progress->started_s;
    double left = fmax(progress->total - progress->done - progress->skipped, 0);
    long left_s = lround(elapsed_s * left / progress->done);
    char line[128];
    snprintf(line, sizeof line, "%s: %.0f%%, about %ld:%02ld:%02ld left", progress->activity,
             floor(100 * (1 - left / progress->total)), left_s / 3600, left_s / 60 % 60,
             left_s % 60);
    if (progress->on_terminal)
        fprintf(stderr, "\r%s\033[K", line);
    else
        say("%s", line);
    progress->shown = true;
    progress->next_report_s =
        now +
        (progress->on_terminal ? terminal_period_s : fmax(least_log_period_s, elapsed_s / 10));
}

void progress_add(struct progress *progress, double work)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->done += work;
    double now = clock_now();
    if (now >= progress->next_report_s && progress->done > 0 && progress->activity)
        report(progress, now);
    pthread_mutex_unlock(&progress->lock);
}

void progress_skip(struct progress *progress, double work)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->skipped += work;
    pthread_mutex_unlock(&progress->lock);
}

void progress_end(struct progress *progress)
{
    if (progress->on_terminal && progress->shown)
        fputs("\r\033[K", stderr);
}
