#include "keeper/caller.h"

#include "base/clock.h"
#include "base/file.h"
#include "hardware/allocation.h"
#include "keeper/tenant.h"

#include <sys/stat.h>

/* The caller may have left, and its process id gone to another user's job. */
static bool is_still_there(const struct caller *caller)
{
    struct stat status;
    return stat(path_format("/proc/%d", caller->process).text, &status) == 0 &&
           status.st_uid == caller->user;
}

static socket_set undisturbed(struct caller *caller, const struct topology *topology)
{
    if (!caller->neighbours)
        caller->neighbours = neighbours_create_for(topology, caller->user);
    if (!caller->neighbours)
        return 0;
    clock_sleep(neighbours_first_look(caller->neighbours) - clock_now());
    return ~neighbours_look(caller->neighbours);
}

void caller_review(struct caller *caller, const char *sysroot, const struct topology *topology)
{
    struct tenant tenant;
    caller->scheduled = true;
    if (allocation_from_cgroup(sysroot, caller->process, topology, &caller->owned)) {
        /* Nothing is more exact. */
    } else if (tenant_find(sysroot, &tenant)) {
        caller->owned =
            tenant.user == caller->user ? allocation_from_count(tenant.cpu_count, topology) : 0;
    } else {
        caller->scheduled = false;
        caller->owned = undisturbed(caller, topology);
    }
    if (!is_still_there(caller))
        caller->owned = 0;
}

void caller_close(struct caller *caller)
{
    neighbours_destroy(caller->neighbours);
    caller->neighbours = nullptr;
}
