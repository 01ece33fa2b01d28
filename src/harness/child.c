#include "harness/child.h"

#include "base/clock.h"
#include "base/common.h"
#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a launcher gets to end its ranks on other nodes, which we cannot reach. */
static const double grace_s = 40;

static int signals = -1, interrupt, interrupt_count;
static sigset_t mask_before;

int child_catch_interrupts(struct error *error)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t caught;
    sigemptyset(&caught);
    sigaddset(&caught, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    for (int i = 0; i < COUNT_OF(interrupts); i++) {
        struct sigaction action;
        /* Under nohup, a hang-up is no reason to stop. */
        if (sigaction(interrupts[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, interrupts[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, &mask_before);
    signals = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals < 0 ? error_errno(error, "cannot catch signals") : 0;
}

int child_interrupt(void)
{
    struct signalfd_siginfo caught;
    while (read(signals, &caught, sizeof caught) > 0) {
        if (caught.ssi_signo != SIGCHLD) {
            interrupt = (int)caught.ssi_signo;
            interrupt_count++;
        }
    }
    return interrupt;
}

static _Noreturn void become(const struct child *child, int output)
{
    const size_t count = json_array_size(child->words);
    const char **words = calloc(count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; i++)
        words[i] = json_string_value(json_array_get(child->words, i));
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (*child->directory && chdir(child->directory) < 0) {
        say("cannot enter %s: %m", child->directory);
    } else if (words && words[0]) {
        execvp(words[0], (char **)words);
        say("cannot run %s: %m", words[0]);
    }
    _exit(127);
}

/* Returns whether it has ended, and gives up at a new interrupt. It is left to be reaped. */
static bool await(pid_t process, double seconds, int interrupts_known)
{
    const double deadline = clock_now() + seconds;
    for (;;) {
        siginfo_t ended = {0};
        child_interrupt();
        if (waitid(P_PID, process, &ended, WEXITED | WNOHANG | WNOWAIT) < 0 || ended.si_pid)
            return true;
        if (interrupt_count > interrupts_known || clock_now() >= deadline)
            return false;
        clock_poll_until(&(struct pollfd){signals, POLLIN, 0}, 1, deadline);
    }
}

/*
 * Ranks have process groups of their own, but share the launcher's session. The keeper does not, so
 * it lives to put the caps back. While the leader is not reaped, nobody else can have its number.
 */
static void kill_session(pid_t leader)
{
    glob_t processes;
    kill(leader, SIGKILL);
    file_list("/proc", "[0-9]*", &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        const pid_t process = (pid_t)strtol(basename(processes.gl_pathv[i]), NULL, 10);
        if (getsid(process) == leader)
            kill(process, SIGKILL);
    }
    globfree(&processes);
}

static pid_t start(const struct child *child, struct error *error)
{
    const int output = open(child->output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (output < 0)
        return error_errno(error, "cannot write %s", child->output);
    const pid_t process = fork();
    if (process == 0)
        become(child, output);
    if (process < 0)
        error_errno(error, "cannot start a process");
    close(output);
    return process;
}

enum ending child_run(const struct child *child, struct error *why)
{
    const pid_t process = start(child, why);
    if (process < 0)
        return ENDED_BADLY;
    const bool ended = await(process, child->timeout_s, 0);
    if (!ended) {
        kill(process, SIGTERM);
        await(process, grace_s, interrupt_count);
    }
    kill_session(process);
    int status = 0;
    waitpid(process, &status, 0);

    if (child_interrupt()) {
        error_set(why, "interrupted");
        return ENDED_BY_INTERRUPT;
    }
    if (!ended) {
        error_set(why, "no end after %g s", child->timeout_s);
        return ENDED_BY_TIMEOUT;
    }
    if (WIFSIGNALED(status))
        error_set(why, "ended by signal %d", WTERMSIG(status));
    else
        error_set(why, "exit status %d", WEXITSTATUS(status));
    return status == 0 ? ENDED_WELL : ENDED_BADLY;
}

static bool is_program(const char *directory, const char *path)
{
    const struct path file = *path == '/' || !*directory ? path_format("%s", path)
                                                         : path_format("%s/%s", directory, path);
    struct stat status;
    return stat(file.text, &status) == 0 && S_ISREG(status.st_mode) && access(file.text, X_OK) == 0;
}

bool child_can_start(const char *program, const char *directory)
{
    const char *places = getenv("PATH");
    if (strchr(program, '/'))
        return is_program(directory, program);
    for (places = places ? places : "/bin:/usr/bin"; *places; places += *places == ':') {
        const int length = (int)strcspn(places, ":");
        if (is_program(directory, path_format("%.*s/%s", length, places, program).text))
            return true;
        places += length;
    }
    return false;
}
