#include "helper.h"

#include "base/environment.h"
#include "base/installation.h"
#include "base/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Long enough for a slow file system; a stalled one must not hold the job. */
enum { PATIENCE_S = 20 };

enum { START_UP_MS = 30 };

static struct {
    enum { ABSENT, RUNNING, FINISHED } stage;
    struct launch *launch;
    pthread_t thread;
    sem_t reported, mpi_ended;
} helper;

static void *help(void *unused)
{
    pthread_setname_np(pthread_self(), "pcap-mpi");
    void *library = dlopen(installation_companion(RUNTIME_FILE).text, RTLD_NOW | RTLD_LOCAL);
    const struct runtime *runtime = library ? dlsym(library, RUNTIME_SYMBOL) : nullptr;
    if (!runtime && helper.launch->first_rank == 0)
        say("nothing is capped: %s", dlerror());

    struct run *run = runtime ? runtime->run(helper.launch) : nullptr;
    sem_post(&helper.reported);
    if (run) {
        while (sem_wait(&helper.mpi_ended) < 0)
            ;
        runtime->conclude(run);
    }
    return unused;
}

int helper_start(struct launch *launch, struct error *error)
{
    helper.launch = launch;
    sem_init(&helper.reported, false, 0);
    sem_init(&helper.mpi_ended, false, 0);
    clock_gettime(CLOCK_MONOTONIC, &launch->started);
    if (!getcwd(launch->directory.text, sizeof launch->directory.text))
        launch->directory = path_format(".");
    launch->environment = environment_copy(environ);
    launch->ranks_done = file_above_stdio(eventfd(0, EFD_CLOEXEC));
    if (!launch->environment || launch->ranks_done < 0 ||
        thread_start(&helper.thread, help, nullptr) < 0)
        return error_errno(error, "cannot start the helper thread");
    helper.stage = RUNNING;
    return 0;
}

static struct timespec deadline()
{
    return (struct timespec){time(nullptr) + PATIENCE_S, 0};
}

static void await_report()
{
    if (helper.stage != RUNNING)
        return;
    eventfd_write(helper.launch->ranks_done, 1);
    const struct timespec until = deadline();
    int waited;
    do
        waited = sem_timedwait(&helper.reported, &until);
    while (waited < 0 && errno == EINTR);
    helper.stage = waited == 0 ? FINISHED : ABSENT;
    if (waited < 0)
        say("the report is still not written after %d s; the job goes on without it", PATIENCE_S);
}

static bool is_just_starting(const struct launch *launch)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long age_ms = (now.tv_sec - launch->started.tv_sec) * 1000 +
                  (now.tv_nsec - launch->started.tv_nsec) / 1000000;
    return age_ms < START_UP_MS;
}

void helper_finish()
{
    /* With no other node to merge with, the rest of the start-up can overlap MPI_Finalize. */
    const struct launch *launch = helper.launch;
    if (helper.stage == RUNNING && launch_has_whole_job(launch) && is_just_starting(launch))
        eventfd_write(launch->ranks_done, 1);
    else
        await_report();
}

void helper_join()
{
    await_report();
    if (helper.stage != FINISHED)
        return;
    sem_post(&helper.mpi_ended);
    const struct timespec until = deadline();
    if (pthread_timedjoin_np(helper.thread, nullptr, &until) == 0)
        close(helper.launch->ranks_done);
    helper.stage = ABSENT;
}
