#include "harness/campaign.h"

#include "base/clock.h"
#include "base/interrupts.h"
#include "harness/plan.h"
#include "harness/words.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* An application that has failed so often under a variant, and never passed, is not tried again. */
enum { MAX_FAILURES = 2 };

struct tally {
    double seconds;
    int timed, left;
};

struct campaign {
    struct ledger *ledger;
    struct tally applications[MAX_APPLICATIONS], all;
};

static void note_run(struct tally *tally, const json_t *record)
{
    const double wall_s = json_measurement(record, "wall_s");
    tally->left--;
    tally->timed += !isnan(wall_s);
    tally->seconds += isnan(wall_s) ? 0 : wall_s;
}

static void note(struct campaign *campaign, struct slot slot)
{
    const json_t *record = ledger_record(campaign->ledger, slot);
    note_run(&campaign->applications[slot.application], record);
    note_run(&campaign->all, record);
}

/* NaN before any run has been timed. */
static double expected_seconds(const struct campaign *campaign, int application)
{
    const struct tally *own = &campaign->applications[application];
    const struct tally *known = own->timed ? own : &campaign->all;
    return known->seconds / known->timed;
}

static struct error time_left(const struct campaign *campaign)
{
    double seconds = 0;
    for (int a = 0; a < campaign->ledger->schedule.application_count; a++)
        seconds += campaign->applications[a].left * expected_seconds(campaign, a);
    struct error text = {""};
    if (seconds >= 7200)
        error_set(&text, "; about %.1f h left", seconds / 3600);
    else if (seconds >= 120)
        error_set(&text, "; about %.0f min left", seconds / 60);
    else if (seconds >= 1)
        error_set(&text, "; about %.0f s left", seconds);
    return text;
}

static void tell(const struct campaign *campaign, const struct run *run, const json_t *record)
{
    const int count = campaign->ledger->schedule.count;
    struct error outcome;
    if (run_passed(record))
        error_set(&outcome, "%.0f J in %.2f s%s%s", json_measurement(record, "energy_j"),
                  json_measurement(record, "elapsed_s"),
                  json_is_true(json_object_get(record, "simulated")) ? " (simulated)" : "",
                  time_left(campaign).text);
    else
        error_set(&outcome, "%s: %s", json_text_at(record, "status"),
                  json_text_at(record, "detail"));
    say("[%d/%d] %s, %s, repeat %d: %s", count - campaign->all.left, count,
        json_text_at(record, "application"), json_text_at(record, "variant"), run->slot.repeat + 1,
        outcome.text);
    if (!run_passed(record) && json_object_get(record, "wall_s"))
        say("its output is in %s", run->directory.text);
}

static bool is_hopeless(const struct ledger *ledger, struct slot slot)
{
    int failures = 0;
    for (slot.repeat = 0; slot.repeat < ledger->schedule.repeats; slot.repeat++) {
        const json_t *record = ledger_record(ledger, slot);
        if (run_passed(record))
            return false;
        failures += record != nullptr;
    }
    return failures >= MAX_FAILURES;
}

static int run_round(struct campaign *campaign, const struct slot *slots, struct error *error)
{
    struct ledger *ledger = campaign->ledger;
    for (int v = 0; v < ledger->schedule.variant_count && !interrupts_noted().count; v++) {
        if (ledger_record(ledger, slots[v]))
            continue;
        const struct run run = run_at(ledger->plan, ledger->directory, slots[v]);
        json_t *record = is_hopeless(ledger, slots[v])
                             ? run_record(&run, "skipped", "it has failed every time so far")
                             : run_perform(&run, error);
        if (!record)
            return interrupts_noted().count ? 0 : -1;
        if (ledger_keep(ledger, slots[v], record, error) < 0)
            return -1;
        note(campaign, slots[v]);
        tell(campaign, &run, record);
    }
    return 0;
}

static int take_stock(struct campaign *campaign, bool retry, struct error *error)
{
    struct ledger *ledger = campaign->ledger;
    for (int i = 0; i < ledger->schedule.count; i++) {
        const struct slot slot = ledger->schedule.slots[i];
        const json_t *record = ledger_record(ledger, slot);
        campaign->applications[slot.application].left++;
        campaign->all.left++;
        if (record && (!retry || run_passed(record)))
            note(campaign, slot);
        else if (record && ledger_keep(ledger, slot, nullptr, error) < 0)
            return -1;
    }
    if (campaign->all.left < ledger->schedule.count)
        say("%d of %d runs are done already", ledger->schedule.count - campaign->all.left,
            ledger->schedule.count);
    return 0;
}

/* What is missing is better found now than hours into the benchmark. */
static int prepare(const struct campaign *campaign, struct error *error)
{
    const json_t *plan = campaign->ledger->plan, *member;
    size_t i;
    json_array_foreach (json_object_get(plan, "variants"), i, member) {
        const char *model = json_text_at(json_object_get(member, "settings"), "PCAP_MPI_MODEL");
        if (campaign->all.left && *model && access(model, R_OK) < 0)
            return error_errno(error, "%s: cannot read %s", json_text_at(member, "name"), model);
    }
    json_array_foreach (json_object_get(plan, "applications"), i, member)
        if (campaign->applications[i].left && run_prepare(member, error) < 0)
            return -1;
    return 0;
}

int campaign_run(struct ledger *ledger, const struct campaign_options *options, struct error *error)
{
    const double deadline = clock_now() + options->time_limit_s;
    const struct schedule *schedule = &ledger->schedule;
    struct campaign campaign = {.ledger = ledger};
    if (interrupts_catch(error) < 0 || take_stock(&campaign, options->retry, error) < 0 ||
        prepare(&campaign, error) < 0)
        return -1;
    const int left_at_first = campaign.all.left;
    for (int i = 0; i < schedule->count; i += schedule->variant_count) {
        const struct slot *round = &schedule->slots[i];
        const double round_s =
            schedule->variant_count * expected_seconds(&campaign, round->application);
        /* The first round runs in any case, or a tight limit would never let us finish. */
        if (campaign.all.left < left_at_first && clock_now() + round_s > deadline)
            break;
        if (run_round(&campaign, round, error) < 0)
            return -1;
    }
    return 0;
}

static void print_steps(const json_t *application, const char *key, FILE *out)
{
    const json_t *step;
    size_t i;
    json_array_foreach (json_object_get(application, key), i, step) {
        json_t *words = run_step_command(application, step);
        words_print(words, out);
        json_decref(words);
    }
}

int campaign_print(const json_t *plan, const char *directory, FILE *out, struct error *error)
{
    const struct schedule schedule = schedule_create(plan);
    const json_t *application;
    size_t a;
    if (!schedule.slots)
        return error_set(error, "out of memory");
    json_array_foreach (json_object_get(plan, "applications"), a, application)
        print_steps(application, "prepare", out);
    for (int i = 0; i < schedule.count; i++) {
        const struct run run = run_at(plan, directory, schedule.slots[i]);
        json_t *words = run_command(&run);
        print_steps(run.application, "before", out);
        words_print(words, out);
        print_steps(run.application, "check", out);
        json_decref(words);
    }
    free(schedule.slots);
    return 0;
}
