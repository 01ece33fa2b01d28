#include "keeper/tenant.h"

#include "keeper/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct path record_path(const char *sysroot)
{
    return path_format("%s" STATE_DIRECTORY "/tenant", sysroot);
}

/* In place, so that even on a full disk the earlier tenant is out. */
int tenant_move_in(const char *sysroot, const struct tenant *tenant, struct error *error)
{
    const struct path path = record_path(sysroot);
    if (state_make_directory(sysroot, error) < 0)
        return -1;
    int file = state_open(path.text, O_WRONLY | O_CREAT | O_TRUNC, STATE_PUBLIC_MODE);
    if (file < 0)
        return error_errno(error, "cannot write %s", path.text);
    int written =
        dprintf(file, "job %lu user %lu cpus %lu\n", tenant->job, tenant->user, tenant->cpu_count);
    return close(file) < 0 || written < 0 ? error_errno(error, "cannot write %s", path.text) : 0;
}

int tenant_move_out(const char *sysroot, unsigned long job, struct error *error)
{
    struct tenant tenant;
    return tenant_find(sysroot, &tenant) && tenant.job == job
               ? tenant_move_in(sysroot, &(struct tenant){}, error)
               : 0;
}

bool tenant_find(const char *sysroot, struct tenant *tenant)
{
    char text[96];
    struct tenant found;
    *tenant = (struct tenant){};
    if (state_read(record_path(sysroot).text, text, sizeof text) < 0)
        return errno != ENOENT;
    if (sscanf(text, "job %lu user %lu cpus %lu", &found.job, &found.user, &found.cpu_count) == 3)
        *tenant = found;
    return true;
}
