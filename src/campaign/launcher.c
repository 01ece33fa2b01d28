#include "campaign/launcher.h"

#include "base/file.h"
#include "base/preload.h"
#include "base/settings_table.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

struct launch_site {
    char *const *command;
    const char *directory;
};

/* Each run reads a file on standard input from its start. A terminal would stop the job. */
static int prepare_launch(const void *context, struct error *error)
{
    const struct launch_site *site = context;
    lseek(STDIN_FILENO, 0, SEEK_SET);
    if ((isatty(STDIN_FILENO) && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0) ||
        forward_environment(site->command, site->directory) != 0)
        return error_errno(error, "cannot run %s", site->command[0]);
    return 0;
}

int launcher_start(struct subprocess *launcher, char *const command[], const char *directory,
                   const char *log, struct error *error)
{
    if (strchr(directory, ','))
        return error_set(error, "Open MPI cannot take a path with a comma, as in %s", directory);
    unlink(log);
    const struct launch_site site = {command, directory};
    const struct subprocess_plan plan = {command, SUBPROCESS_GROUP, log, prepare_launch, &site};
    return subprocess_start(launcher, &plan, error);
}
