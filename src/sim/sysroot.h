/* The files of a simulated node: HSMP in sysfs, amd_energy, and a topology. They are plain files.
 */
#pragma once

#include "base/file.h"
#include "sim/chip.h"

struct sysroot {
    struct path path;
    int power_files[CHIP_COUNT], energy_files[CHIP_COUNT];
};

/* Lays it out in a new temporary directory. It must be destroyed even after a failure. */
int sysroot_create(struct sysroot *sysroot, bool metered, struct error *error);
void sysroot_destroy(struct sysroot *sysroot);

/* The cap last written, clipped as firmware would; `otherwise_w` if the file is being rewritten. */
double sysroot_cap(const struct sysroot *sysroot, int chip, double otherwise_w);

void sysroot_show(const struct sysroot *sysroot, int chip, double power_w, double energy_j);
