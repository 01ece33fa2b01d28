/* Socket power, from an energy counter where one can be read, else from spot readings. */
#pragma once

#include "hardware/device.h"

struct energy_count {
    uint64_t microjoules;
    uint64_t range; /* where it wraps; 0 if it never does */
};

/* A back end has one of the two ways to read. */
struct meter_backend {
    const char *name;
    /* Fills in the zones of device->package. ENOENT means that the node has no such interface. */
    int (*locate)(struct device *device, const char *sysroot, struct error *error);
    int (*read_energy)(const struct path *zone, struct energy_count *count, struct error *error);
    int (*read_power)(const struct device *device, double *watts, struct error *error);
};

struct meter {
    const struct meter_backend *backend;
    struct device device;
    struct energy_count counts[MAX_ZONES];
    double counted_at;
    bool broken;
};

/* The first meter of the socket that can be read. `now` is from clock_now. */
int meter_find(struct meter *meter, const char *sysroot, int package, double now,
               struct error *error);

/* The mean watts since the last reading. NaN for a gap, and for good after a lasting failure. */
double meter_read(struct meter *meter, double now);

extern const struct meter_backend rapl_meter, amd_energy_meter, hsmp_meter, hsmp_sysfs_meter;
