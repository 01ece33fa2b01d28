/* Energy through the amd_energy hwmon driver, which counts to 64 bits itself. */
#include "hardware/meter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static bool reads(const char *path, const char *expected)
{
    char text[32];
    return file_read_text(path, text, sizeof text) == 0 && strcmp(text, expected) == 0;
}

static void find_channel(struct device *device, const char *directory)
{
    char label[32];
    snprintf(label, sizeof label, "Esocket%d", device->package);
    glob_t labels;
    file_list(directory, "energy*_label", &labels);
    for (size_t i = 0; i < labels.gl_pathc && !device->zone_count; i++) {
        const char *path = labels.gl_pathv[i];
        if (reads(path, label))
            device->zones[device->zone_count++] =
                path_format("%.*sinput", (int)(strlen(path) - strlen("label")), path);
    }
    globfree(&labels);
}

static int locate(struct device *device, const char *sysroot, struct error *error)
{
    glob_t monitors;
    file_list(path_format("%s/sys/class/hwmon", sysroot).text, "hwmon*", &monitors);
    for (size_t i = 0; i < monitors.gl_pathc && !device->zone_count; i++)
        if (reads(path_format("%s/name", monitors.gl_pathv[i]).text, "amd_energy"))
            find_channel(device, monitors.gl_pathv[i]);
    globfree(&monitors);
    errno = ENOENT;
    return device->zone_count ? 0
                              : error_set(error, "amd_energy has no socket %d", device->package);
}

static int read_energy(const struct path *zone, struct energy_count *count, struct error *error)
{
    if (file_read_number(zone->text, &count->microjoules) < 0)
        return error_errno(error, "cannot read %s", zone->text);
    return 0;
}

const struct meter_backend amd_energy_meter = {"amd_energy", locate, .read_energy = read_energy};
