#include "runtime/job.h"

#include "base/clock.h"

double job_elapsed(const struct job *job)
{
    const struct timespec *started = &job->launch->started;
    return clock_now() - ((double)started->tv_sec + 1e-9 * (double)started->tv_nsec);
}

struct path job_path(const struct job *job, const char *path)
{
    return !path[0] || path[0] == '/' ? path_format("%s", path)
                                      : path_format("%s/%s", job->launch->directory.text, path);
}

void job_warn(struct job *job, const char *consequence, const char *cause)
{
    if (job->warning.text[0])
        return;
    error_set(&job->warning, "%s: %s", consequence, cause);
    if (job->launch->first_rank == 0)
        say("%s", job->warning.text);
}
