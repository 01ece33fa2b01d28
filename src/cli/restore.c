#include "cli/command.h"

#include "base/settings.h"
#include "keeper/journal.h"
#include "keeper/lease.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static int restore(const char *sysroot, int package)
{
    struct error error;
    double found_w;
    switch (lease_recover(sysroot, package, &found_w, &error)) {
    case RESTORE_DONE:
        printf("socket %d: put back to %g W\n", package, found_w);
        return 0;
    case RESTORE_NEEDLESS:
        printf("socket %d: was as found already\n", package);
        return 0;
    case RESTORE_OVERTAKEN:
        printf("socket %d: left alone, since someone else has set it\n", package);
        return 0;
    case RESTORE_IN_USE:
        printf("socket %d: left alone, since a running job holds it\n", package);
        return 0;
    default:
        return command_fail(&error);
    }
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        .doc = "Put back the caps that a dead job left. Those of running jobs stay, so it is safe "
               "at any time."};
    argp_parse(&parser, argc, argv, 0, NULL, NULL);

    static struct settings settings;
    struct error ignored; /* A faulty setting must not stand in the way of restoring. */
    settings_load(&settings, environ, &ignored);
    const char *sysroot = settings.sysroot.text;
    struct path directory = path_format("%s" JOURNAL_DIRECTORY, sysroot);
    if (access(directory.text, R_OK | X_OK) < 0 && errno != ENOENT) {
        say("cannot read %s: %m", directory.text);
        return STATUS_FAILED;
    }

    umask(JOURNAL_UMASK);
    int packages[MAX_SOCKETS], status = 0;
    const int count = journal_list(sysroot, packages);
    for (int i = 0; i < count; i++)
        status |= restore(sysroot, packages[i]);
    if (count == 0)
        puts("no caps to put back");
    return status;
}

const struct command restore_command = {"restore", "put back caps that a dead job left", run};
