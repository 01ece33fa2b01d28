/* A job's settings: defaults, then /etc/pcap-mpi.conf, the environment, and the site's bounds. */
#pragma once

#include "base/error.h"
#include "base/file.h"

#include <stdio.h>

enum { MAX_ALLOWED_CAPS = 64 };

enum policy_kind {
    POLICY_OFF,
    POLICY_MONITOR,
    POLICY_FIXED,
    POLICY_PREDICT,
    POLICY_AUTO,
    POLICY_COLLECT
};

enum counter_source { COUNTERS_AUTO, COUNTERS_LIKWID, COUNTERS_PERF_EVENT, COUNTERS_NONE };

struct number_list {
    int count;
    double values[MAX_ALLOWED_CAPS];
};

enum rollout { ROLLOUT_OFF, ROLLOUT_MONITOR, ROLLOUT_CAP };

enum consent { CONSENT_NO, CONSENT_YES };

/* What only /etc/pcap-mpi.conf may set. */
struct site {
    enum rollout rollout;
    enum consent inject;
    struct path report_directory;
    double min_floor_percent;
    double max_slowdown_percent;
    double max_rate;
    double lease_s;
    enum consent drain;
};

/* A number that is not set is NaN; a path, empty. */
struct settings {
    enum policy_kind policy;
    double slowdown_percent;
    double base_power_w;
    double cap_w;
    double floor_percent;
    double interval_s;
    double characterise_s;
    double hold_s;
    double wait_s;
    double rounds;
    struct number_list trial;
    struct number_list allowed_caps_w;
    enum counter_source counters;
    struct path model;
    struct path power_model;
    struct path report;
    struct path rows;
    struct path sysroot; /* with no final slash, so empty for the real root */
    struct site site;
};

void settings_default(struct settings *settings);

/*
 * Fills `settings` in any case. A fault leaves the default of that setting in force; the first one
 * is returned, and then the caller must not cap.
 */
int settings_load(struct settings *settings, char *const environment[], struct error *error);

/* The same from the file under `sysroot` alone, for programs that must not heed an environment. */
int settings_load_site(struct settings *settings, const char *sysroot, struct error *error);

/* Sets one, by its name with or without the PCAP_MPI_ prefix, in any letter case. */
int settings_set(struct settings *settings, const char *name, const char *value,
                 struct error *error);

const char *settings_policy_name(enum policy_kind policy);

/* Lists every setting with its meaning and default, as plain text or as a Markdown table. */
void settings_print_help(FILE *out);
void settings_print_manual(FILE *out);
