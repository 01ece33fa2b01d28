#include "hardware/meter.h"

#include "base/common.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static const struct meter_backend *const backends[] = {&rapl_meter, &amd_energy_meter, &hsmp_meter,
                                                       &hsmp_sysfs_meter};

/* More than this is a counter that was reset, or a garbled reading. */
static constexpr double most_watts = 2000;

static int read_counts(const struct meter *meter, struct energy_count *counts, struct error *error)
{
    for (int z = 0; z < meter->device.zone_count; z++)
        if (meter->backend->read_energy(&meter->device.zones[z], &counts[z], error) < 0)
            return -1;
    return 0;
}

static int open_meter(struct meter *meter, const char *sysroot, struct error *error)
{
    double watts;
    if (meter->backend->locate(&meter->device, sysroot, error) < 0)
        return -1;
    return meter->backend->read_energy ? read_counts(meter, meter->counts, error)
                                       : meter->backend->read_power(&meter->device, &watts, error);
}

int meter_find(struct meter *meter, const char *sysroot, int package, double now,
               struct error *error)
{
    error_set(error, "no power meter found (RAPL, amd_energy or HSMP)");
    for (int i = 0; i < COUNT_OF(backends); i++) {
        struct error refusal;
        *meter = (struct meter){backends[i], {.package = package}, .counted_at = now};
        if (open_meter(meter, sysroot, &refusal) == 0)
            return 0;
        if (errno != ENOENT)
            *error = refusal;
    }
    *meter = (struct meter){.broken = true};
    return -1;
}

static double joules_between(struct energy_count before, struct energy_count after)
{
    if (after.microjoules >= before.microjoules)
        return (double)(after.microjoules - before.microjoules) / 1e6;
    if (after.range < before.microjoules)
        return NAN;
    return (double)(after.range - before.microjoules + after.microjoules) / 1e6;
}

static int read_mean_power(struct meter *meter, double now, double *watts, struct error *error)
{
    struct energy_count counts[MAX_ZONES] = {};
    if (read_counts(meter, counts, error) < 0)
        return -1;
    double joules = 0;
    for (int z = 0; z < meter->device.zone_count; z++)
        joules += joules_between(meter->counts[z], counts[z]);
    *watts = joules / (now - meter->counted_at);
    /* A counter that has not ticked yet will hold this time's energy at the next reading. */
    if (joules != 0) {
        memcpy(meter->counts, counts, sizeof counts);
        meter->counted_at = now;
    }
    return 0;
}

double meter_read(struct meter *meter, double now)
{
    if (meter->broken)
        return NAN;
    struct error error;
    double watts;
    if ((meter->backend->read_energy
             ? read_mean_power(meter, now, &watts, &error)
             : meter->backend->read_power(&meter->device, &watts, &error)) < 0) {
        /* The HSMP driver logs every refused message, so don't keep sending one. */
        meter->broken = !device_failure_may_pass() && errno != EBADMSG && errno != EMFILE;
        return NAN;
    }
    return watts > 0 && watts <= most_watts ? watts : NAN;
}
