/* pcap-mpi doctor on caps, the keeper and meters. */
#include "cli/doctor.h"

#include "base/clock.h"
#include "hardware/meter.h"
#include "keeper/client.h"
#include "keeper/journal.h"
#include "keeper/state.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define START_ROOT_KEEPER "as root: systemctl enable --now pcap-mpi-keeper.socket"

static const char *fix_for_no_cap(const struct topology *topology)
{
    if (strcmp(topology->processor.vendor, "GenuineIntel") == 0)
        return "modprobe intel_rapl_msr; a virtual machine has no RAPL. To try pcap-mpi "
               "without it: pcap-mpi simulate";
    if (topology->processor.family == 0x17)
        return "enable HSMP in the BIOS, and load AMD's sysfs driver (AMDESE/amd_hsmp) with "
               "f17h_support=1";
    return "enable HSMP in the BIOS ('Auto' means off) and modprobe amd_hsmp; a virtual machine "
           "has none. To try pcap-mpi without it: pcap-mpi simulate";
}

static void refuse_lease(const char *sysroot, const struct error *error)
{
    if (errno == EDOM)
        finding(LIMIT, "caps", "run this in a job that has the whole node", "%s", error->text);
    else if (keeper_is_offered(sysroot))
        finding(FAULT, "caps", "as root: journalctl -u pcap-mpi-keeper", "%s", error->text);
    else
        finding(FAULT, "caps",
                START_ROOT_KEEPER "; or let a trusted group write the device and " STATE_DIRECTORY,
                "%s", error->text);
}

/* Takes a lease and gives it back, which writes no cap. */
static void check_lease(const char *sysroot, const struct cap *cap)
{
    const int package = cap->device.package;
    struct error error;
    double cap_w;
    struct keeper *keeper = keeper_create(sysroot, environ, &error);
    if (keeper && keeper_acquire(keeper, cap, 1, &cap_w, &error) == 0) {
        keeper_release(keeper, package, &error);
        finding(FINE, "caps", nullptr, "socket %d: %g W, through %s%s", package, cap_w,
                cap->backend->name, keeper_is_offered(sysroot) ? " and the root keeper" : "");
    } else {
        refuse_lease(sysroot, &error);
    }
    keeper_destroy(keeper);
}

/* RAPL shows a locked limit as disabled, and only a write would tell the two apart. */
static void check_enabled(const struct cap_state *state, int package)
{
    bool enabled = true;
    for (int z = 0; z < state->zone_count; z++)
        enabled &= state->zones[z].enabled;
    if (!enabled)
        finding(LIMIT, "caps", "if dmesg says 'locked by BIOS', unlock the power limit there",
                "socket %d: its limit is disabled, or locked; a locked one cannot be set", package);
}

static int check_cap(const char *sysroot, const struct topology *topology, int package)
{
    static struct cap cap;
    struct cap_state state;
    struct error error;
    if (cap_find(&cap, sysroot, topology, package, &error) < 0 ||
        cap_read(&cap, &state, &error) < 0) {
        finding(FAULT, "caps", fix_for_no_cap(topology), "%s", error.text);
        return -1;
    }
    check_enabled(&state, package);
    if (journal_exists(sysroot, package))
        finding(LIMIT, "caps", "if no job is running: pcap-mpi restore",
                "socket %d: a job has capped it to %g W", package, cap_state_watts(&state));
    else
        check_lease(sysroot, &cap);
    return 0;
}

static int check_meter(const char *sysroot, int package)
{
    static struct meter meter;
    struct error error;
    if (meter_find(&meter, sysroot, package, clock_now(), &error) < 0) {
        finding(LIMIT, "meter",
                keeper_is_offered(sysroot)
                    ? "none, if root can read it: the root keeper measures for jobs"
                    : "load amd_hsmp, or " START_ROOT_KEEPER,
                "%s", error.text);
        return -1;
    }
    clock_sleep(0.1);
    double watts = meter_read(&meter, clock_now());
    if (isnan(watts))
        finding(LIMIT, "meter", "check the driver", "socket %d: %s gives no plausible reading",
                package, meter.backend->name);
    else
        finding(FINE, "meter", nullptr, "socket %d: %.0f W, through %s", package, watts,
                meter.backend->name);
    return 0;
}

void doctor_check_power(const char *sysroot, const struct topology *topology)
{
    for (int s = 0; s < topology->socket_count; s++)
        if (check_cap(sysroot, topology, topology->sockets[s].package) < 0)
            break;
    for (int s = 0; s < topology->socket_count; s++)
        if (check_meter(sysroot, topology->sockets[s].package) < 0)
            break;
}
