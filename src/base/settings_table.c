#include "base/settings_table.h"

#include "base/settings.h"

#define FIELD(member) offsetof(struct settings, member)

static const char *const policies[] = {"off",  "monitor", "fixed", "predict",
                                       "auto", "collect", nullptr};
static const char *const counter_sources[] = {"auto", "likwid", "perf_event", "none", nullptr};
static const char *const rollouts[] = {"off", "monitor", "cap", nullptr};
static const char *const consents[] = {"no", "yes", nullptr};

const struct setting settings_table[] = {
    {"POLICY", SETTING_CHOICE, FIELD(policy), "auto", .choices = policies,
     .meaning = "how caps are chosen"},
    {"SLOWDOWN", SETTING_NUMBER, FIELD(slowdown_percent), "5", .low = 0, .high = 100, .unit = "%",
     .meaning = "how much longer the job may run under policy auto, or predict with a time model"},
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
     .meaning = "the caps that policies predict and collect choose from, separated by commas"},
    {"WAIT", SETTING_NUMBER, FIELD(wait_s), "10", .low = 0, .high = 86400, .unit = "s",
     .meaning = "how long policy collect lets the job run before it measures (t0)"},
    {"ROUNDS", SETTING_NUMBER, FIELD(rounds), "3", .low = 1, .high = 100, .unit = "",
     .meaning = "how often policy collect visits every allowed cap"},
    {"TRIAL", SETTING_NUMBERS, FIELD(trial), .if_unset = "it visits them all", .low = 1,
     .high = MAX_ALLOWED_CAPS, .unit = "",
     .meaning = "the places, among the allowed caps, of the two that policy collect tries (X,Y)"},
    {"MODEL", SETTING_PATH, FIELD(model), .if_unset = "the best match installed",
     .meaning = "a model file"},
    {"POWER_MODEL", SETTING_PATH, FIELD(power_model),
     .meaning = "a model from 'pcap-mpi energy' that estimates power where no meter can be read"},
    {"COUNTERS", SETTING_CHOICE, FIELD(counters), "auto", .choices = counter_sources,
     .meaning = "the source of hardware counters"},
    {"REPORT", SETTING_PATH, FIELD(report), .if_unset = "pcap-mpi-JOB.json",
     .meaning = "the report's path, a directory for it, or none"},
    {"ROWS", SETTING_PATH, FIELD(rows),
     .meaning = "a directory in which policies auto and collect save what they measured"},
    {"SYSROOT", SETTING_PATH, FIELD(sysroot), "/",
     .meaning = "a prefix for the power devices in /dev and /sys, for /run and for /etc"},

    {"ROLLOUT", SETTING_CHOICE, FIELD(site.rollout), "cap", .choices = rollouts,
     .meaning = "the most that any job may do"},
    {"INJECT", SETTING_CHOICE, FIELD(site.inject), "no", .choices = consents,
     .meaning = "whether Slurm loads the library into jobs that do not ask for it"},
    {"REPORT_DIRECTORY", SETTING_PATH, FIELD(site.report_directory),
     .meaning = "where jobs report when Slurm has loaded the library"},
    {"MIN_FLOOR", SETTING_NUMBER, FIELD(site.min_floor_percent), "10", .low = 10, .high = 100,
     .unit = "%", .meaning = "the lowest FLOOR that a job may have"},
    {"MAX_SLOWDOWN", SETTING_NUMBER, FIELD(site.max_slowdown_percent), "100", .low = 0, .high = 100,
     .unit = "%", .meaning = "the highest SLOWDOWN that a job may have"},
    {"MAX_RATE", SETTING_NUMBER, FIELD(site.max_rate), "20", .low = 1, .high = 1000, .unit = "Hz",
     .meaning = "how often the root keeper changes a socket's cap at most"},
    {"LEASE", SETTING_NUMBER, FIELD(site.lease_s), "30", .low = 2, .high = 3600, .unit = "s",
     .meaning = "how long a job may stand still before its caps are put back"},
    {"DRAIN", SETTING_CHOICE, FIELD(site.drain), "no", .choices = consents,
     .meaning = "whether Slurm drains a node on which a cap cannot be put back"},
    {},
};

bool setting_is_site_only(const struct setting *setting)
{
    return setting->offset >= FIELD(site) && setting->offset < FIELD(site) + sizeof(struct site);
}

const char *settings_policy_name(enum policy_kind policy)
{
    return policies[policy];
}
