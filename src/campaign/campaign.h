/* Runs a launch command under policy collect, as often as a campaign needs. */
#pragma once

#include "base/settings.h"

struct trial_campaign {
    char **command;
    const char *table;       /* to add the trials to */
    const char *application; /* null for the program's own name */
    bool quick;
    int repeats;
    struct settings settings; /* what the jobs will find in this process's environment */
};

/*
 * Makes the runs that the table lacks, and adds each to it as soon as it is measured. SIGINT,
 * SIGTERM and SIGHUP end the job under way, and make this fail.
 */
int trial_campaign_run(const struct trial_campaign *campaign, struct error *error);
