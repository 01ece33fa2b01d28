#include "base/settings_table.h"

#include "base/settings.h"

#define FIELD(member) offsetof(struct settings, member)

static const char *const policies[] = {"off", "monitor", "fixed", "predict", "auto", NULL};
static const char *const counter_sources[] = {"auto", "likwid", "perf_event", "none", NULL};

const struct setting settings_table[] = {
    {"POLICY", SETTING_CHOICE, FIELD(policy), "auto", .choices = policies,
     .meaning = "how caps are chosen"},
    {"SLOWDOWN", SETTING_NUMBER, FIELD(slowdown_percent), "5", .low = 0, .high = 100, .unit = "%",
     .meaning = "how much longer the job may run under policy auto"},
    {"BASE_POWER", SETTING_NUMBER, FIELD(base_power_w),
     .if_unset = "a third of the sockets' caps as found", .low = 0, .high = 100000, .unit = "W",
     .meaning = "what the rest of the node draws, where no meter tells"},
    {"CAP", SETTING_NUMBER, FIELD(cap_w), .low = 1, .high = 2000, .unit = "W",
     .meaning = "the cap of each socket under policy fixed"},
    {"FLOOR", SETTING_NUMBER, FIELD(floor_percent), "50", .low = 10, .high = 100, .unit = "%",
     .meaning = "the lowest cap ever set, as a share of the cap found"},
    {"INTERVAL", SETTING_NUMBER, FIELD(interval_s), "1", .low = 0.01, .high = 60, .unit = "s",
     .meaning = "the time between decisions"},
    {"CHARACTERISE", SETTING_NUMBER, FIELD(characterise_s), "10", .low = 0.01, .high = 86400,
     .unit = "s", .meaning = "how long policy predict watches before each prediction (t1)"},
    {"HOLD", SETTING_NUMBER, FIELD(hold_s), "15", .low = 0, .high = 86400, .unit = "s",
     .meaning = "how long policy predict then waits before it watches again (t2)"},
    {"ALLOWED_CAPS", SETTING_NUMBERS, FIELD(allowed_caps_w),
     .if_unset = "50, 60, ... 100% of the cap found", .low = 1, .high = 2000, .unit = "W",
     .meaning = "the caps that policy predict chooses from, separated by commas"},
    {"MODEL", SETTING_PATH, FIELD(model), .if_unset = "the best match installed",
     .meaning = "a model file"},
    {"POWER_MODEL", SETTING_PATH, FIELD(power_model),
     .meaning = "a model from 'pcap-mpi energy' that estimates power where no meter can be read"},
    {"COUNTERS", SETTING_CHOICE, FIELD(counters), "auto", .choices = counter_sources,
     .meaning = "the source of hardware counters"},
    {"REPORT", SETTING_PATH, FIELD(report), .if_unset = "pcap-mpi-JOB.json",
     .meaning = "the report's path, a directory for it, or none"},
    {"ROWS", SETTING_PATH, FIELD(rows),
     .meaning = "a directory in which policy auto saves what it measured, as training rows"},
    {"SYSROOT", SETTING_PATH, FIELD(sysroot), "/",
     .meaning = "a prefix for the power devices in /dev and /sys, for /run and for /etc"},
    {0},
};

const char *settings_policy_name(enum policy_kind policy)
{
    return policies[policy];
}
