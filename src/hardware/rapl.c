/* Caps and energy through the powercap class. AMD has only the energy counters there. */
#include "hardware/caps.h"
#include "hardware/meter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_CONSTRAINTS = 3 };

/* "package-1", or "package-1-die-0" on a socket with several dies. */
static bool is_zone_of(const char *directory, int package)
{
    char name[64], wanted[32];
    int length = snprintf(wanted, sizeof wanted, "package-%d", package);
    return file_read_text(path_format("%s/name", directory).text, name, sizeof name) == 0 &&
           strncmp(name, wanted, length) == 0 && (name[length] == '\0' || name[length] == '-');
}

/* A zone's number says nothing about its socket; only its name does. */
static int locate_zones(struct device *device, const char *sysroot, struct error *error)
{
    glob_t zones;
    file_list(path_format("%s/sys/class/powercap", sysroot).text, "intel-rapl:*", &zones);
    int count = 0;
    for (size_t i = 0; i < zones.gl_pathc; i++)
        if (is_zone_of(zones.gl_pathv[i], device->package) && count++ < MAX_ZONES)
            device->zones[device->zone_count++] = path_format("%s", zones.gl_pathv[i]);
    globfree(&zones);
    if (count > 0 && count <= MAX_ZONES)
        return 0;
    errno = count ? E2BIG : ENOENT;
    return error_set(error, "socket %d has %d RAPL zones", device->package, count);
}

/* The long-term limit's attribute; its number varies too. */
static int find_limit(const struct path *zone, char attribute[32], struct error *error)
{
    for (int k = 0; k < MAX_CONSTRAINTS; k++) {
        char name[32];
        struct path path = path_format("%s/constraint_%d_name", zone->text, k);
        if (file_read_text(path.text, name, sizeof name) == 0 && strcmp(name, "long_term") == 0) {
            snprintf(attribute, 32, "constraint_%d_power_limit_uw", k);
            return 0;
        }
    }
    errno = ENOENT;
    return error_set(error, "%s has no long-term limit", zone->text);
}

static int locate_limits(struct device *device, const char *sysroot, struct error *error)
{
    char limit[32];
    return locate_zones(device, sysroot, error) < 0 ? -1
                                                    : find_limit(&device->zones[0], limit, error);
}

static int check_writable(const struct device *device, struct error *error)
{
    char limit[32];
    for (const struct path *zone = device->zones; zone < device->zones + device->zone_count; zone++)
        if (find_limit(zone, limit, error) < 0 ||
            device_check_writable(path_format("%s/%s", zone->text, limit).text, error) < 0)
            return -1;
    return 0;
}

static int read_cap(const struct device *device, struct cap_state *state, struct error *error)
{
    for (int z = 0; z < device->zone_count; z++) {
        char limit[32];
        uint64_t enabled;
        if (find_limit(&device->zones[z], limit, error) < 0 ||
            device_read(&device->zones[z], limit, &state->zones[z].limit_uw, error) < 0 ||
            device_read(&device->zones[z], "enabled", &enabled, error) < 0)
            return -1;
        state->zones[z].enabled = enabled;
    }
    return 0;
}

static int write_cap(const struct device *device, const struct cap_state *state,
                     struct error *error)
{
    for (int z = 0; z < device->zone_count; z++) {
        const struct path *zone = &device->zones[z];
        char limit[32];
        uint64_t enabled;
        if (find_limit(zone, limit, error) < 0 || device_read(zone, "enabled", &enabled, error) < 0)
            return -1;
        if (device_write(zone, limit, state->zones[z].limit_uw, error) < 0)
            return errno == ENODATA ? error_set(error, "the BIOS has locked %s", zone->text) : -1;
        /* Writing `enabled` changes other bits too, so only when it must. */
        if (enabled != state->zones[z].enabled &&
            device_write(zone, "enabled", state->zones[z].enabled, error) < 0)
            return -1;
    }
    return 0;
}

/* AMD's dies have no limits, and kernels that give each a zone show the whole socket's count in
 * all. */
static int locate_counters(struct device *device, const char *sysroot, struct error *error)
{
    const int result = locate_zones(device, sysroot, error);
    const int cause = errno;
    char limit[32];
    struct error ignored;
    if (device->zone_count > 1 && find_limit(&device->zones[0], limit, &ignored) < 0) {
        device->zone_count = 1;
        return 0;
    }
    errno = cause;
    return result;
}

static int read_energy(const struct path *zone, struct energy_count *count, struct error *error)
{
    if (device_read(zone, "energy_uj", &count->microjoules, error) < 0)
        return -1;
    return device_read(zone, "max_energy_range_uj", &count->range, error);
}

const struct cap_backend rapl_caps = {"rapl",         locate_limits, nullptr,
                                      check_writable, read_cap,      write_cap};

const struct meter_backend rapl_meter = {"rapl", locate_counters, .read_energy = read_energy};
