/* Socket power caps. Anyone may read them; only the keeper writes. */
#pragma once

#include "hardware/device.h"
#include "hardware/topology.h"

/* Everything that setting a cap touches, so that it can be put back exactly. */
struct cap_state {
    int zone_count;
    struct {
        uint64_t limit_uw;
        bool enabled;
    } zones[MAX_ZONES];
};

struct cap_backend {
    const char *name;
    /* Fills in the zones of device->package. ENOENT means that the node has no such interface. */
    int (*locate)(struct device *device, const char *sysroot, struct error *error);
    /* Optional: refuses a node whose sockets the interface numbers otherwise than the kernel. */
    int (*check_numbering)(const struct device *device, const struct topology *topology,
                           struct error *error);
    int (*check_writable)(const struct device *device, struct error *error);
    int (*read)(const struct device *device, struct cap_state *state, struct error *error);
    int (*write)(const struct device *device, const struct cap_state *state, struct error *error);
};

struct cap {
    const struct cap_backend *backend;
    struct device device;
};

/* The cap of one socket, through the first back end that the node has. */
int cap_find(struct cap *cap, const char *sysroot, const struct topology *topology, int package,
             struct error *error);

/* The same through the back end of that name. */
int cap_open(struct cap *cap, const char *sysroot, const char *backend, int package,
             struct error *error);

int cap_read(const struct cap *cap, struct cap_state *state, struct error *error);
int cap_write(const struct cap *cap, const struct cap_state *state, struct error *error);
int cap_check_writable(const struct cap *cap, struct error *error);

double cap_state_watts(const struct cap_state *state);
bool cap_state_equal(const struct cap_state *a, const struct cap_state *b);

/* `found` lowered to `watts`, shared among the zones as before. It is never raised. */
struct cap_state cap_state_lowered(const struct cap_state *found, double watts);

extern const struct cap_backend hsmp_caps, hsmp_sysfs_caps, rapl_caps;
