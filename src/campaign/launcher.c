#include "campaign/launcher.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/preload.h"
#include "base/settings_table.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double patience_s = 30, glance_s = 0.02;

#define OPEN_MPI_LIST "OMPI_MCA_mca_base_env_list"

static void extend_list(const char *variable, const char *if_unset, char separator,
                        const char *entry)
{
    const char *before = getenv(variable);
    before = before ? before : if_unset;
    char *after;
    if (asprintf(&after, "%s%.*s%s", before, *before != 0, &separator, entry) >= 0) {
        setenv(variable, after, true);
        free(after);
    }
}

/* Returns the variable through which the ranks will find the library. */
static const char *preload(char *const command[])
{
    const char *search_path = getenv("LD_LIBRARY_PATH");
    const size_t length = search_path ? strlen(search_path) : 0;
    preload_library(command);
    search_path = getenv("LD_LIBRARY_PATH");
    return search_path && strlen(search_path) > length ? "LD_LIBRARY_PATH" : "LD_PRELOAD";
}

/* Open MPI 4 refuses -x together with its list of variables, so a user's list is extended. */
static void forward(FILE *options, const char *variable)
{
    if (getenv(OPEN_MPI_LIST))
        extend_list(OPEN_MPI_LIST, "", ';', variable);
    else
        fprintf(options, "-x %s\n", variable);
}

/*
 * MPICH's mpiexec passes on the whole environment, and so does srun unless it is told not to. Open
 * MPI passes on only what it is asked to, and its mpirun may be hidden in a script. So we ask
 * through the environment: with a file of options for version 4, and PMIx's list for version 5.
 */
static int forward_environment(char *const command[], const char *directory)
{
    const char *loader = preload(command);
    const struct path path = path_format("%s/open-mpi.conf", directory);
    FILE *options = fopen(path.text, "we");
    if (!options)
        return -1;
    forward(options, loader);
    for (const struct setting *setting = settings_table; setting->name; setting++) {
        const struct path variable = path_format(SETTING_PREFIX "%s", setting->name);
        if (getenv(variable.text))
            forward(options, variable.text);
    }
    extend_list("OMPI_MCA_mca_base_envar_file_prefix", "", ',', path.text);
    extend_list("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*,OPAL_*", ',',
                path_format("%s," SETTING_PREFIX "*", loader).text);
    setenv("SLURM_EXPORT_ENV", "ALL", true);
    return fclose(options);
}

/* Each run reads a file on standard input from its start. A terminal would stop the job. */
static int redirect(int log)
{
    if (isatty(STDIN_FILENO) && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0)
        return -1;
    lseek(STDIN_FILENO, 0, SEEK_SET);
    return dup2(log, STDOUT_FILENO) < 0 ? -1 : dup2(log, STDERR_FILENO);
}

static _Noreturn void become(char *const command[], const char *directory, int log)
{
    sigset_t none;
    sigemptyset(&none);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (redirect(log) >= 0 && forward_environment(command, directory) == 0)
        execvp(command[0], command);
    say("cannot run %s: %m", command[0]);
    _exit(127);
}

int launcher_start(struct launcher *launcher, char *const command[], const char *directory,
                   const char *log, struct error *error)
{
    if (strchr(directory, ','))
        return error_set(error, "Open MPI cannot take a path with a comma, as in %s", directory);
    const int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (output < 0)
        return error_errno(error, "cannot write %s", log);
    /* So that a launcher that outlives the script around it is ours to wait for. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0)
        become(command, directory, output);
    close(output);
    if (child < 0)
        return error_errno(error, "cannot run %s", command[0]);
    setpgid(child, child);
    *launcher = (struct launcher){.pid = child, .group = child};
    return 0;
}

bool launcher_has_ended(struct launcher *launcher)
{
    int status;
    for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (ended == launcher->pid) {
            launcher->pid = 0;
            launcher->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
    return !launcher->pid;
}

static bool signal_and_wait(struct launcher *launcher, int number)
{
    const double deadline = clock_now() + patience_s;
    for (; kill(-launcher->group, number) == 0; number = 0) {
        if (clock_now() > deadline)
            return false;
        clock_sleep(glance_s);
        launcher_has_ended(launcher);
    }
    return true;
}

void launcher_end(struct launcher *launcher)
{
    if (!signal_and_wait(launcher, SIGTERM))
        signal_and_wait(launcher, SIGKILL);
}
