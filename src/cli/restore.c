#include "cli/command.h"

#include "base/settings.h"
#include "keeper/client.h"
#include "keeper/journal.h"
#include "keeper/lease.h"
#include "keeper/state.h"

#include <errno.h>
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

static int ask_root_keeper(const char *sysroot)
{
    struct error error;
    struct keeper *keeper = keeper_create(sysroot, environ, &error);
    const bool done = keeper && keeper_recover(keeper, &error) == 0;
    keeper_destroy(keeper);
    if (!done)
        return command_fail(&error);
    puts("the root keeper has put back all caps but those of running jobs");
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct argp parser = {
        .doc = "Put back the caps that a dead job left. Those of running jobs stay, so it is safe "
               "at any time."};
    argp_parse(&parser, argc, argv, 0, nullptr, nullptr);

    static struct settings settings;
    struct error ignored; /* A faulty setting must not stand in the way of restoring. */
    settings_load(&settings, environ, &ignored);
    const char *sysroot = settings.sysroot.text;
    struct path directory = path_format("%s" STATE_DIRECTORY, sysroot);
    if (access(directory.text, R_OK | X_OK) < 0 && errno != ENOENT) {
        say("cannot read %s: %m", directory.text);
        return STATUS_FAILED;
    }

    int packages[MAX_SOCKETS], status = 0;
    const int count = journal_list(sysroot, packages);
    if (count > 0 && access(directory.text, W_OK) < 0 && keeper_is_offered(sysroot))
        return ask_root_keeper(sysroot);
    for (int i = 0; i < count; i++)
        status |= restore(sysroot, packages[i]);
    if (count == 0)
        puts("no caps to put back");
    return status;
}

const struct command restore_command = {"restore", "put back caps that a dead job left", run};
