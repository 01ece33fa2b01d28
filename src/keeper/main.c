/* pcap-mpi-keeper SYSROOT PID: writes caps for one client, and puts them back however it ends. */
#include "base/clock.h"
#include "base/companion.h"
#include "keeper/journal.h"
#include "keeper/session.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Kernels before 5.3 have no pidfd; there we ask this often whether the client lives. */
static const double roll_call_s = 0.25;

/* Every signal that can be caught is held back, so that none ends us before the caps are back. */
static int watch_signals(void)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

/* The connection alone would not do: a child that the client forked keeps it open. */
static void serve(struct session *session, pid_t client)
{
    enum { CONNECTION, CLIENT_EXIT, SIGNALS };
    struct pollfd watched[] = {
        [CONNECTION] = {.fd = COMPANION_CONNECTION, .events = POLLIN},
        [CLIENT_EXIT] = {.fd = (int)syscall(SYS_pidfd_open, client, 0), .events = POLLIN},
        [SIGNALS] = {.fd = watch_signals(), .events = POLLIN},
    };
    const double patience_s = watched[CLIENT_EXIT].fd < 0 ? roll_call_s : 1e9;
    while (clock_poll_until(watched, COUNT_OF(watched), clock_now() + patience_s) >= 0) {
        if (watched[CLIENT_EXIT].revents || watched[SIGNALS].revents ||
            (kill(client, 0) < 0 && errno == ESRCH))
            return;
        if (!watched[CONNECTION].revents)
            continue;
        struct keeper_request request;
        if (companion_receive(COMPANION_CONNECTION, &request, sizeof request, 0) < 0)
            return;
        struct keeper_reply reply = session_answer(session, &request);
        if (companion_send(COMPANION_CONNECTION, &reply, sizeof reply) < 0)
            return;
    }
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        say("the keeper is started by the library, not by hand");
        return 2;
    }
    umask(JOURNAL_UMASK);
    struct session session = {.sysroot = argv[1]};
    serve(&session, atoi(argv[2]));
    session_end(&session);
    return 0;
}
