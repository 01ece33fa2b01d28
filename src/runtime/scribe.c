#include "runtime/scribe.h"

#include "base/thread.h"
#include "report/report.h"

#include <stdlib.h>

static void *work(void *context)
{
    struct scribe *scribe = context;
    const struct launch *launch = scribe->job->launch;
    if (!scribe->opened)
        publication_open(&scribe->publication, scribe->job->settings.report.text,
                         launch->directory.text, launch->job, launch->first_rank,
                         launch_has_whole_job(launch));
    scribe->opened = true;
    if (scribe->snapshot)
        publication_snapshot(&scribe->publication, scribe->snapshot);
    return nullptr;
}

static void set_to_work(struct scribe *scribe, char *snapshot)
{
    free(scribe->snapshot);
    scribe->snapshot = snapshot;
    scribe->busy = thread_start(&scribe->thread, work, scribe) == 0;
}

void scribe_open(struct scribe *scribe, const struct job *job)
{
    scribe->job = job;
    /* Other nodes must see our marker early. A short job on one node needs no thread at all. */
    if (!launch_has_whole_job(job->launch))
        set_to_work(scribe, nullptr);
}

bool scribe_is_ready(struct scribe *scribe)
{
    if (scribe->busy && pthread_tryjoin_np(scribe->thread, nullptr) != 0)
        return false;
    scribe->busy = false;
    return !scribe->opened || scribe->publication.report.text[0];
}

void scribe_write(struct scribe *scribe, const json_t *part)
{
    set_to_work(scribe, report_text(part));
}

void scribe_finish(struct scribe *scribe)
{
    if (scribe->busy)
        pthread_join(scribe->thread, nullptr);
    scribe->busy = false;
    free(scribe->snapshot);
    scribe->snapshot = nullptr;
    work(scribe);
}
