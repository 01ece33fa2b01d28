#include "base/subprocess.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* No signal tells of the end of a group's member whose parent is still there. */
static constexpr double glance_s = 0.02;

[[noreturn]] static void become(const struct subprocess_plan *plan, int output)
{
    if (plan->scope == SUBPROCESS_GROUP)
        setpgid(0, 0);
    if (plan->scope == SUBPROCESS_SESSION)
        setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    interrupts_release();
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    struct error error;
    if (plan->prepare(plan->context, &error) == 0) {
        execvp(plan->words[0], plan->words);
        error_errno(&error, "cannot run %s", plan->words[0]);
    }
    say("%s", error.text);
    _exit(127);
}

int subprocess_start(struct subprocess *process, const struct subprocess_plan *plan,
                     struct error *error)
{
    const char *log = plan->log;
    if (interrupts_catch(error) < 0)
        return -1;
    const int output = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (log && output < 0)
        return error_errno(error, "cannot write %s", log);
    /* So that a launcher that outlives the script around it is ours to wait for. */
    if (plan->scope == SUBPROCESS_GROUP)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    *process = (struct subprocess){.pid = fork(), .scope = plan->scope};
    if (process->pid == 0)
        become(plan, output);
    if (process->pid < 0)
        error_errno(error, "cannot run %s", plan->words[0]);
    else if (process->scope == SUBPROCESS_GROUP)
        setpgid(process->pid, process->pid); /* The child may not have run yet. */
    if (log)
        close(output);
    return process->pid < 0 ? -1 : 0;
}

static void note_end(struct subprocess *process, const siginfo_t *end)
{
    if (end->si_pid != process->pid)
        return;
    process->ended = true;
    process->signal = end->si_code == CLD_EXITED ? 0 : end->si_status;
    process->status = end->si_status + (process->signal ? 128 : 0);
}

bool subprocess_has_ended(struct subprocess *process)
{
    /* Before the look at the child, so that an end just after that still wakes a waiter. */
    const struct interrupts interrupts = interrupts_noted();
    siginfo_t end = {};
    if (process->scope == SUBPROCESS_GROUP) {
        while (waitid(P_ALL, 0, &end, WEXITED | WNOHANG) == 0 && end.si_pid)
            note_end(process, &end);
    } else if (waitid(P_PID, process->pid, &end, WEXITED | WNOHANG | WNOWAIT) == 0) {
        /* While it is not reaped, nobody else can have its number. */
        note_end(process, &end);
    }
    if (process->scope == SUBPROCESS_ATTACHED && interrupts.count > process->interrupts_seen &&
        !interrupts.from_terminal)
        kill(process->pid, interrupts.last);
    process->interrupts_seen = interrupts.count;
    return process->ended;
}

static bool await(struct subprocess *process, double seconds, int interrupts_known)
{
    const double deadline = clock_now() + seconds;
    while (!subprocess_has_ended(process)) {
        if (process->interrupts_seen > interrupts_known || clock_now() >= deadline)
            return false;
        interrupts_wait(deadline);
    }
    return true;
}

bool subprocess_wait(struct subprocess *process, double seconds)
{
    return await(process, seconds, 0);
}

/* Returns whether the group is gone. */
static bool signal_group(struct subprocess *process, int number, double patience_s)
{
    const double deadline = clock_now() + patience_s;
    for (; kill(-process->pid, number) == 0; number = 0) {
        if (clock_now() > deadline)
            return false;
        clock_sleep(glance_s);
        subprocess_has_ended(process);
    }
    return true;
}

/*
 * Ranks have process groups of their own, but share the launcher's session. The keeper does not, so
 * it lives to put the caps back.
 */
static void kill_session(pid_t leader)
{
    glob_t processes;
    file_list("/proc", "[0-9]*", &processes);
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        const pid_t process = (pid_t)strtol(basename(processes.gl_pathv[i]), nullptr, 10);
        if (getsid(process) == leader)
            kill(process, SIGKILL);
    }
    globfree(&processes);
}

void subprocess_end(struct subprocess *process, double grace_s)
{
    if (process->scope == SUBPROCESS_GROUP) {
        if (!signal_group(process, SIGTERM, grace_s))
            signal_group(process, SIGKILL, grace_s);
        return;
    }
    if (!subprocess_has_ended(process)) {
        kill(process->pid, SIGTERM);
        /* A further interrupt cuts the grace short. */
        await(process, grace_s, process->interrupts_seen);
    }
    kill(process->pid, SIGKILL);
    if (process->scope == SUBPROCESS_SESSION)
        kill_session(process->pid);
    siginfo_t end = {};
    waitid(P_PID, process->pid, &end, WEXITED);
    note_end(process, &end);
}
