#include "base/parallel.h"

#include "base/cpus.h"

#include <pthread.h>
#include <stdatomic.h>

struct team {
    int count;
    parallel_job *job;
    void *context;
    atomic_int next_job, next_thread;
    atomic_bool failed;
    struct error *error;
};

static void *work(void *argument)
{
    struct team *team = argument;
    struct error error;
    int thread = team->next_thread++;
    for (int index; !team->failed && (index = team->next_job++) < team->count;)
        if (team->job(team->context, index, thread, &error) < 0 &&
            !atomic_exchange(&team->failed, true))
            *team->error = error;
    return nullptr;
}

int parallel_usual_threads()
{
    const struct cpus allowed = cpus_of_thread(0);
    const int count = cpus_count(&allowed);
    return count < 1 ? 1 : count > MAX_THREADS ? MAX_THREADS : count;
}

int parallel_run(int count, int threads, parallel_job *job, void *context, struct error *error)
{
    struct team team = {.count = count, .job = job, .context = context, .error = error};
    pthread_t others[MAX_THREADS];
    int started = 0;
    /* If a thread cannot be had, the rest do its share. */
    while (started + 1 < threads && started + 1 < count &&
           pthread_create(&others[started], nullptr, work, &team) == 0)
        started++;
    work(&team);
    while (started > 0)
        pthread_join(others[--started], nullptr);
    return team.failed ? -1 : 0;
}
