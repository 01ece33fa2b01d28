#include "campaign/campaign.h"

#include "base/bytes.h"
#include "campaign/attempt.h"
#include "campaign/store.h"
#include "control/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct run {
    struct path series; /* names the campaign and the repeat, whose runs share their cases */
    struct path name;
    struct path trial; /* PCAP_MPI_TRIAL */
};

static int grid_size(const struct trial_campaign *campaign)
{
    const int allowed = campaign->settings.allowed_caps_w.count;
    return allowed ? allowed : DEFAULT_GRID_SIZE;
}

static int runs_a_repeat(const struct trial_campaign *campaign)
{
    return campaign->quick ? 1 : grid_size(campaign) * grid_size(campaign);
}

static double run_seconds(const struct trial_campaign *campaign)
{
    const struct settings *settings = &campaign->settings;
    const double stint_s = settings->hold_s + settings->interval_s;
    if (campaign->quick)
        return settings->wait_s +
               stint_s * (2 * fmax(1, grid_size(campaign) - 1) * settings->rounds + 2);
    return settings->wait_s + settings->characterise_s + settings->interval_s + stint_s;
}

static uint32_t add_text(uint32_t crc, const char *text)
{
    return bytes_crc(crc, text, strlen(text) + 1);
}

/* The same command, in the same directory and with the same plan, is the same campaign. */
static uint32_t fingerprint(const struct trial_campaign *campaign)
{
    const struct settings *settings = &campaign->settings;
    const double plan[] = {campaign->quick,  settings->wait_s, settings->characterise_s,
                           settings->hold_s, settings->rounds, settings->floor_percent};
    uint32_t crc = bytes_crc(0, plan, sizeof plan);
    crc = bytes_crc(crc, settings->allowed_caps_w.values,
                    settings->allowed_caps_w.count * sizeof(double));
    struct path here;
    crc = add_text(crc, getcwd(here.text, sizeof here.text) ? here.text : "");
    crc = add_text(crc, campaign->application ? campaign->application : "");
    for (char **word = campaign->command; *word; word++)
        crc = add_text(crc, *word);
    return crc;
}

/* Runs that share a characterising cap follow each other, so that cases are whole early. */
static void name_run(const struct trial_campaign *campaign, int number, struct run *run)
{
    const int size = grid_size(campaign), within = number % runs_a_repeat(campaign);
    const int x = within / size + 1, y = within % size + 1;
    run->series =
        path_format("campaign%08x-%d", fingerprint(campaign), number / runs_a_repeat(campaign) + 1);
    run->name = campaign->quick ? run->series : path_format("%s-x%d-y%d", run->series.text, x, y);
    run->trial = campaign->quick ? (struct path){""} : path_format("%d,%d", x, y);
}

static bool has_run(const struct trials *trials, const char *name)
{
    for (int i = 0; i < trials->count; i++)
        if (strcmp(trials->rows[i].run, name) == 0)
            return true;
    return false;
}

static int relabel(const struct trial_campaign *campaign, const struct run *run, bool whole,
                   struct trials *trials, char **case_names, struct error *error)
{
    for (int i = 0; i < trials->count; i++) {
        struct trial *row = &trials->rows[i];
        if (asprintf(&case_names[i], "%s-%s", run->series.text, row->case_name) < 0) {
            case_names[i] = nullptr;
            return error_set(error, "out of memory");
        }
        row->case_name = case_names[i];
        row->run = whole ? run->name.text : row->run;
        if (campaign->application)
            row->from.application = campaign->application;
    }
    return 0;
}

/*
 * Moves what the nodes left in `directory` to the table. Unless the run is `whole`, the rows keep
 * the nodes' names for it, and so it is still to be made.
 */
static int harvest(const struct trial_campaign *campaign, const struct run *run,
                   const char *directory, bool whole, int *added, struct error *error)
{
    if (access(directory, F_OK) < 0)
        return 0;
    struct trials trials = {};
    char **case_names = nullptr;
    int result = store_gather(&trials, directory, error);
    if (result == 0 && !(case_names = calloc(trials.count + 1, sizeof *case_names)))
        result = error_set(error, "out of memory");
    else if (result == 0 &&
             (result = relabel(campaign, run, whole, &trials, case_names, error)) == 0)
        result = store_add(campaign->table, &trials, error);
    if (result == 0) {
        file_remove_tree(directory);
        *added += trials.count;
    }
    for (int i = 0; case_names && i < trials.count; i++)
        free(case_names[i]);
    free(case_names);
    trials_free(&trials);
    return result;
}

static int make_run(const struct trial_campaign *campaign, const struct run *run, const char *table,
                    struct progress *progress, int *added, struct error *error)
{
    const struct path directory = path_format("%s.%s", table, run->name.text);
    const struct path log = path_format("%s.%s.log", table, run->name.text);
    /* If we were killed the last time, what the nodes had measured is still there. */
    const bool finished = attempt_is_finished(directory.text);
    if (harvest(campaign, run, directory.text, finished, added, error) < 0)
        return -1;
    if (!finished) {
        setenv("PCAP_MPI_TRIAL", run->trial.text, true);
        const struct attempt attempt = {campaign->command, directory.text, log.text,
                                        run_seconds(campaign), progress};
        struct error failure;
        const bool whole = attempt_make(&attempt, &failure) == 0;
        if (harvest(campaign, run, directory.text, whole, added, error) < 0)
            return -1;
        if (!whole)
            return error_set(error, "%s", failure.text);
    }
    unlink(log.text);
    return 0;
}

/* Ranks may work in another directory, so they need the table's whole path. */
static int make_runs(const struct trial_campaign *campaign, const struct trials *earlier,
                     struct error *error)
{
    struct path here = {""};
    if (campaign->table[0] != '/' && !getcwd(here.text, sizeof here.text))
        return error_errno(error, "cannot find the working directory");
    const struct path table =
        path_format("%s%s%s", here.text, *here.text ? "/" : "", campaign->table);
    const int runs = campaign->repeats * runs_a_repeat(campaign);
    int left = 0, added = 0, result = 0;
    struct run run;
    for (int number = 0; number < runs; number++) {
        name_run(campaign, number, &run);
        left += !has_run(earlier, run.name.text);
    }
    if (left == 0) {
        say("%s has this campaign already; raise --repeats for more of it", campaign->table);
        return 0;
    }
    say("%s %d of %d runs, each measured in about %.0f s", left < runs ? "resuming with" : "making",
        left, runs, ceil(run_seconds(campaign)));

    struct progress progress;
    progress_start(&progress, "collecting", left);
    for (int number = 0; number < runs && result == 0; number++) {
        name_run(campaign, number, &run);
        if (!has_run(earlier, run.name.text))
            result = make_run(campaign, &run, table.text, &progress, &added, error);
    }
    progress_end(&progress);
    if (added)
        say("added %d trials to %s", added, campaign->table);
    return result;
}

int trial_campaign_run(const struct trial_campaign *campaign, struct error *error)
{
    struct trials earlier = {};
    int result = store_read(&earlier, campaign->table, error);
    if (result == 0)
        result = make_runs(campaign, &earlier, error);
    trials_free(&earlier);
    return result;
}
