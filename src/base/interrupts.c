#include "base/interrupts.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/file.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int descriptor = -1;
static sigset_t mask_before;
static struct interrupts noted;

int interrupts_catch(struct error *error)
{
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    if (descriptor >= 0)
        return 0;
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGCHLD);
    /* Were it ignored, the kernel would discard our children's statuses. */
    signal(SIGCHLD, SIG_DFL);
    for (int i = 0; i < COUNT_OF(requests); i++) {
        struct sigaction action;
        if (sigaction(requests[i], nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, requests[i]);
    }
    descriptor = file_above_stdio(signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK));
    if (descriptor < 0)
        return error_errno(error, "cannot catch signals");
    sigprocmask(SIG_BLOCK, &caught, &mask_before);
    return 0;
}

void interrupts_release()
{
    sigprocmask(SIG_SETMASK, &mask_before, nullptr);
}

struct interrupts interrupts_noted()
{
    struct signalfd_siginfo caught;
    while (read(descriptor, &caught, sizeof caught) > 0)
        if (caught.ssi_signo != SIGCHLD)
            noted = (struct interrupts){noted.count + 1, (int)caught.ssi_signo,
                                        caught.ssi_code == SI_KERNEL};
    return noted;
}

int interrupts_descriptor()
{
    return descriptor;
}

void interrupts_wait(double deadline)
{
    clock_poll_until(&(struct pollfd){descriptor, POLLIN, 0}, 1, deadline);
}
