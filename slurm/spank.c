/*
 * The SPANK plug-in: options for srun, sbatch and salloc, the injection, and the prolog and epilog.
 * It may run as root, so it takes nothing from the job but the variables that it hands back.
 */
#include "base/common.h"
#include "base/installation.h"
#include "slurm/injection.h"

#include <errno.h>
#include <slurm/spank.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma GCC visibility push(default)
SPANK_PLUGIN(pcap_mpi, 1)
#pragma GCC visibility pop

/* The most that Linux lets one variable hold. */
enum { LONGEST_VALUE = 128 * 1024 };

enum { POLICY, SLOWDOWN, OPTION_COUNT };
static const char *const variables[OPTION_COUNT] = {"PCAP_MPI_POLICY", "PCAP_MPI_SLOWDOWN"};
static char values[OPTION_COUNT][32];

static struct settings settings;

static int take_option(int option, const char *value, [[maybe_unused]] int remote)
{
    struct error error;
    error_set(&error, "%s needs a value of up to %zu characters", variables[option],
              sizeof values[option] - 1);
    if (!value || !value[0] || strlen(value) >= sizeof values[option] ||
        settings_set(&settings, variables[option], value, &error) < 0) {
        slurm_error("pcap-mpi: %s", error.text);
        return -1;
    }
    snprintf(values[option], sizeof values[option], "%s", value);
    return 0;
}

EXPORTED int slurm_spank_init(spank_t spank, int, char **)
{
    static struct spank_option options[OPTION_COUNT] = {
        {"pcap-mpi", "POLICY", "Save energy with power caps: auto, monitor, or off to opt out", 1,
         POLICY, take_option},
        {"pcap-mpi-slowdown", "PERCENT", "How much longer the job may run to save energy", 1,
         SLOWDOWN, take_option},
    };
    for (int i = 0; i < OPTION_COUNT; i++)
        spank_option_register(spank, &options[i]);
    return 0;
}

static const char *get_variable(void *spank, const char *name)
{
    static char value[LONGEST_VALUE];
    return spank_getenv(spank, name, value, sizeof value) == ESPANK_SUCCESS && value[0] ? value
                                                                                        : nullptr;
}

static void set_variable(void *spank, const char *name, const char *value)
{
    spank_setenv(spank, name, value, 1);
}

EXPORTED int slurm_spank_user_init(spank_t spank, int, char **)
{
    for (int i = 0; i < OPTION_COUNT; i++)
        if (values[i][0])
            set_variable(spank, variables[i], values[i]);
    struct error fault; /* The library tells the job of it. */
    settings_load_site(&settings, "", &fault);
    injection_apply(&(struct task){get_variable, set_variable, spank}, &settings,
                    installation_path("lib/libpcap_mpi.so").text);
    return 0;
}

/* A script fails only if the site wants the node drained. */
static int run_script(const char *name)
{
    struct path script = installation_companion(name);
    pid_t child;
    int status = 0;
    errno = posix_spawn(&child, script.text, nullptr, nullptr, (char *[]){script.text, nullptr},
                        environ);
    if (errno) {
        slurm_error("pcap-mpi: cannot run %s: %m", script.text);
        return 0;
    }
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return WIFEXITED(status) && WEXITSTATUS(status) == 1 ? -1 : 0;
}

EXPORTED int slurm_spank_job_prolog(spank_t, int, char **)
{
    return run_script("slurm/prolog");
}

EXPORTED int slurm_spank_job_epilog(spank_t, int, char **)
{
    return run_script("slurm/epilog");
}
