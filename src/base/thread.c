#include "base/thread.h"

#include <errno.h>
#include <link.h>
#include <signal.h>

enum { STACK_SIZE = 2 * 1024 * 1024 };

static int add_thread_locals(struct dl_phdr_info *object, [[maybe_unused]] size_t size, void *total)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += object->dlpi_phdr[i].p_memsz + object->dlpi_phdr[i].p_align;
    return 0;
}

/* glibc takes thread-local variables out of the stack, and threadprivate arrays can fill it. */
static size_t stack_size()
{
    /* Counted once: a child that is forked during the walk finds the loader's lock held. */
    static size_t thread_locals;
    if (!thread_locals)
        dl_iterate_phdr(add_thread_locals, &thread_locals);
    return STACK_SIZE + thread_locals;
}

int thread_start(pthread_t *thread, void *(*work)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size());
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(thread, &attributes, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    pthread_attr_destroy(&attributes);
    errno = failure;
    return failure ? -1 : 0;
}
