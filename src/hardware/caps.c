#include "hardware/caps.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const struct cap_backend *const backends[] = {&hsmp_caps, &hsmp_sysfs_caps, &rapl_caps};

static int locate(struct cap *cap, const struct cap_backend *backend, const char *sysroot,
                  int package, struct error *error)
{
    cap->backend = backend;
    cap->device.package = package;
    cap->device.zone_count = 0;
    return backend->locate(&cap->device, sysroot, error);
}

int cap_find(struct cap *cap, const char *sysroot, const struct topology *topology, int package,
             struct error *error)
{
    for (int i = 0; i < COUNT_OF(backends); i++) {
        if (locate(cap, backends[i], sysroot, package, error) == 0)
            return backends[i]->check_numbering
                       ? backends[i]->check_numbering(&cap->device, topology, error)
                       : 0;
        if (errno != ENOENT)
            return -1;
    }
    return error_set(error, "no power-cap device found (/dev/hsmp, HSMP in sysfs, or RAPL limits)");
}

int cap_open(struct cap *cap, const char *sysroot, const char *backend, int package,
             struct error *error)
{
    for (int i = 0; i < COUNT_OF(backends); i++)
        if (strcmp(backend, backends[i]->name) == 0)
            return locate(cap, backends[i], sysroot, package, error);
    errno = EINVAL;
    return error_set(error, "there is no cap back end named '%.40s'", backend);
}

int cap_read(const struct cap *cap, struct cap_state *state, struct error *error)
{
    *state = (struct cap_state){.zone_count = cap->device.zone_count};
    return cap->backend->read(&cap->device, state, error);
}

int cap_write(const struct cap *cap, const struct cap_state *state, struct error *error)
{
    return cap->backend->write(&cap->device, state, error);
}

int cap_check_writable(const struct cap *cap, struct error *error)
{
    return cap->backend->check_writable(&cap->device, error);
}

double cap_state_watts(const struct cap_state *state)
{
    uint64_t total_uw = 0;
    for (int z = 0; z < state->zone_count; z++)
        total_uw += state->zones[z].limit_uw;
    return (double)total_uw / 1e6;
}

bool cap_state_equal(const struct cap_state *a, const struct cap_state *b)
{
    for (int z = 0; z < a->zone_count; z++)
        if (a->zones[z].limit_uw != b->zones[z].limit_uw ||
            a->zones[z].enabled != b->zones[z].enabled)
            return false;
    return a->zone_count == b->zone_count;
}

struct cap_state cap_state_lowered(const struct cap_state *found, double watts)
{
    struct cap_state lowered = *found;
    const double share = watts / cap_state_watts(found);
    for (int z = 0; z < found->zone_count && share < 1; z++) {
        /* In whole milliwatts, which is all that HSMP can hold. */
        uint64_t limit_uw =
            1000 * (uint64_t)llround(share * (double)found->zones[z].limit_uw / 1e3);
        if (limit_uw < found->zones[z].limit_uw)
            lowered.zones[z].limit_uw = limit_uw;
        lowered.zones[z].enabled = true;
    }
    return lowered;
}
