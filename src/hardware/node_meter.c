#include "hardware/node_meter.h"

#include "base/common.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* ACPI says "unknown" with all bits set, which older kernels show as 4.29 MW. */
static constexpr double most_watts = 1e6;

double node_meter_read(const struct node_meter *meter)
{
    uint64_t units;
    if (file_read_number(meter->file.text, &units) < 0 || units == 0)
        return NAN;
    const double watts = (double)units * meter->watts_per_unit;
    return watts <= most_watts ? watts : NAN;
}

/* Older kernels keep the driver's attributes one level down, on the ACPI device. */
static void find_acpi(struct node_meter *meter, const char *sysroot, const char *pattern)
{
    glob_t files;
    file_list(path_format("%s/sys/class/hwmon", sysroot).text, pattern, &files);
    for (size_t i = 0; i < files.gl_pathc && !meter->name; i++) {
        const char *file = files.gl_pathv[i];
        struct path label = path_format("%s/name", path_parent(file).text);
        char name[32];
        if (file_read_text(label.text, name, sizeof name) == 0 &&
            strcmp(name, "power_meter") == 0 && access(file, R_OK) == 0)
            *meter = (struct node_meter){"acpi", path_format("%s", file), 1e-6};
    }
    globfree(&files);
}

void node_meter_find(struct node_meter *meter, const char *sysroot)
{
    *meter = (struct node_meter){"cray", path_format("%s/sys/cray/pm_counters/power", sysroot), 1};
    if (access(meter->file.text, R_OK) == 0)
        return;
    meter->name = nullptr;
    find_acpi(meter, sysroot, "hwmon*/power1_average");
    find_acpi(meter, sysroot, "hwmon*/device/power1_average");
}

/* A server's display controller has no render node. */
bool node_has_gpus(const char *sysroot)
{
    static const char *const devices[] = {"nvidia[0-9]*", "kfd", "dri/renderD*"};
    bool found = false;
    for (int i = 0; i < COUNT_OF(devices) && !found; i++) {
        glob_t files;
        file_list(path_format("%s/dev", sysroot).text, devices[i], &files);
        found = files.gl_pathc > 0;
        globfree(&files);
    }
    return found;
}
