/* Caps and power through AMD's earlier, sysfs-only HSMP driver: the only one that serves Rome. */
#include "hardware/caps.h"
#include "hardware/meter.h"

#include <unistd.h>

static int locate(struct device *device, const char *sysroot, struct error *error)
{
    static const char *const homes[] = {"platform", "system/cpu"};
    device->zone_count = 1;
    for (int i = 0; i < COUNT_OF(homes); i++) {
        device->zones[0] =
            path_format("%s/sys/devices/%s/amd_hsmp/socket%d", sysroot, homes[i], device->package);
        if (access(path_format("%s/power_limit", device->zones[0].text).text, F_OK) == 0)
            return 0;
    }
    return error_errno(error, "cannot find HSMP in sysfs for socket %d", device->package);
}

static int check_writable(const struct device *device, struct error *error)
{
    return device_check_writable(path_format("%s/power_limit", device->zones[0].text).text, error);
}

static int read_cap(const struct device *device, struct cap_state *state, struct error *error)
{
    uint64_t milliwatts;
    if (device_read(&device->zones[0], "power_limit", &milliwatts, error) < 0)
        return -1;
    state->zones[0].limit_uw = milliwatts * 1000;
    state->zones[0].enabled = true;
    return 0;
}

static int write_cap(const struct device *device, const struct cap_state *state,
                     struct error *error)
{
    return device_write(&device->zones[0], "power_limit", state->zones[0].limit_uw / 1000, error);
}

static int read_power(const struct device *device, double *watts, struct error *error)
{
    uint64_t milliwatts;
    if (device_read(&device->zones[0], "power", &milliwatts, error) < 0)
        return -1;
    *watts = (double)milliwatts / 1e3;
    return 0;
}

const struct cap_backend hsmp_sysfs_caps = {"hsmp_sysfs",   locate,   nullptr,
                                            check_writable, read_cap, write_cap};

const struct meter_backend hsmp_sysfs_meter = {"hsmp_sysfs", locate, .read_power = read_power};
