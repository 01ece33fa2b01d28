#include "harness/results.h"

#include "base/common.h"
#include "harness/plan.h"
#include "harness/presentation.h"
#include "harness/saving.h"
#include "harness/statistics.h"
#include "harness/verdict.h"

#include <math.h>
#include <stdlib.h>

enum change { ENERGY, TIME, ENERGY_DELAY, CHANGE_COUNT };

/* Of one variant: the logarithms of its ratios to the baseline, for each application. */
struct changes {
    struct series of[CHANGE_COUNT][MAX_APPLICATIONS];
};

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static json_t *pack(const char *middle, struct interval interval)
{
    if (isnan(interval.mean))
        return json_null();
    return json_pack("{so so so}", middle, json_measured(interval.mean), "low",
                     json_measured(interval.low), "high", json_measured(interval.high));
}

static void put_changes(json_t *object, const struct changes *changes, int first, int count)
{
    static const char *const names[] = {"saving", "slowdown", "edp_saving"};
    for (int c = 0; c < CHANGE_COUNT; c++) {
        const struct interval logs = series_interval(&changes->of[c][first], count);
        const double scale = c == TIME ? 100 : -100;
        const double one_end = scale * expm1(logs.low), other_end = scale * expm1(logs.high);
        put(object, names[c],
            pack("percent", (struct interval){scale * expm1(logs.mean), fmin(one_end, other_end),
                                              fmax(one_end, other_end)}));
    }
}

static int by_energy(const void *a, const void *b)
{
    const double difference = json_measurement(*(json_t *const *)a, "energy_j") -
                              json_measurement(*(json_t *const *)b, "energy_j");
    return (difference > 0) - (difference < 0);
}

static void compare(const json_t *record, const json_t *baseline, int application,
                    struct changes *changes)
{
    const double energy =
        log(json_measurement(record, "energy_j") / json_measurement(baseline, "energy_j"));
    const double time =
        log(json_measurement(record, "elapsed_s") / json_measurement(baseline, "elapsed_s"));
    series_add(&changes->of[ENERGY][application], energy);
    series_add(&changes->of[TIME][application], time);
    series_add(&changes->of[ENERGY_DELAY][application], energy + time);
}

static json_t *sum_up_cell(const struct ledger *ledger, const json_t *variant, struct slot slot,
                           struct changes *changes)
{
    struct series energy = {}, time = {};
    void *passed[MAX_REPEATS] = {};
    int failed = 0;
    for (slot.repeat = 0; slot.repeat < ledger->schedule.repeats; slot.repeat++) {
        json_t *record = ledger_record(ledger, slot);
        const json_t *baseline =
            ledger_record(ledger, (struct slot){slot.application, 0, slot.repeat});
        failed += record && !run_passed(record);
        if (!run_passed(record))
            continue;
        passed[energy.count] = record;
        series_add(&energy, json_measurement(record, "energy_j"));
        series_add(&time, json_measurement(record, "elapsed_s"));
        if (record != baseline && run_passed(baseline))
            compare(record, baseline, slot.application, changes);
    }
    qsort(passed, energy.count, sizeof *passed, by_energy);
    json_t *cell = json_pack("{sO si si so so sO?}", "variant", json_object_get(variant, "name"),
                             "runs", energy.count, "failed", failed, "energy_j",
                             pack("mean", series_interval(&energy, 1)), "elapsed_s",
                             pack("mean", series_interval(&time, 1)), "report",
                             json_object_get(passed[energy.count / 2], "report"));
    put_changes(cell, changes, slot.application, 1);
    return cell;
}

static json_t *sum_up_variant(const struct ledger *ledger, int v, json_t *applications)
{
    const json_t *planned = json_array_get(json_object_get(ledger->plan, "variants"), v);
    struct changes changes = {};
    int compared = 0;
    for (int a = 0; a < ledger->schedule.application_count; a++) {
        json_array_append_new(json_object_get(json_array_get(applications, a), "results"),
                              sum_up_cell(ledger, planned, (struct slot){a, v, 0}, &changes));
        compared += changes.of[ENERGY][a].count > 0;
    }
    json_t *variant = json_deep_copy(planned);
    json_object_del(variant, "folder");
    put(variant, "baseline", json_boolean(v == 0));
    put(variant, "applications", json_integer(compared));
    put_changes(variant, &changes, 0, ledger->schedule.application_count);
    return variant;
}

static json_t *list_runs(const struct ledger *ledger, json_t *results)
{
    json_t *runs = json_array();
    bool simulated = json_is_true(json_object_get(ledger->plan, "simulate")), estimated = false;
    int passed = 0;
    for (int i = 0; i < ledger->schedule.count; i++) {
        json_t *record = ledger_record(ledger, ledger->schedule.slots[i]);
        json_array_append(runs, record);
        passed += run_passed(record);
        simulated |= json_is_true(json_object_get(record, "simulated"));
        estimated |= json_is_true(json_object_get(record, "estimated"));
        json_object_set(results, "cpu", json_object_get(record, "cpu"));
    }
    put(results, "simulated", json_boolean(simulated));
    put(results, "estimated", json_boolean(estimated));
    put(results, "runs_planned", json_integer(ledger->schedule.count));
    put(results, "runs_passed", json_integer(passed));
    put(results, "runs_failed", json_integer((int)json_array_size(runs) - passed));
    return runs;
}

json_t *results_create(const struct ledger *ledger)
{
    const json_t *plan = ledger->plan, *planned;
    json_t *results = json_pack(
        "{si ss ss sO sn sn sO sO}", "format", REPORT_FORMAT, "kind", "benchmark", "version",
        PCAP_MPI_VERSION, "suite", json_object_get(plan, "suite"), "verdict", "cpu", "seed",
        json_object_get(plan, "seed"), "repeats", json_object_get(plan, "repeats"));
    json_t *runs = list_runs(ledger, results), *variants = json_array();
    json_t *applications = json_array();
    size_t a;
    json_array_foreach (json_object_get(plan, "applications"), a, planned)
        json_array_append_new(applications, json_pack("{sO s[]}", "name",
                                                      json_object_get(planned, "name"), "results"));
    for (int v = 0; v < ledger->schedule.variant_count; v++)
        json_array_append_new(variants, sum_up_variant(ledger, v, applications));
    put(results, "variants", variants);
    put(results, "applications", applications);
    put(results, "runs", runs);
    put(results, "verdict", json_text(verdict_of(results).text));
    return results;
}

int results_save(const json_t *results, const char *directory, struct error *error)
{
    static const struct {
        const char *name;
        document_writer *write;
    } files[] = {{"results.json", write_json},
                 {"results.csv", results_write_csv},
                 {"runs.csv", results_write_runs_csv}};
    for (int f = 0; f < COUNT_OF(files); f++) {
        const struct path path = path_format("%s/%s", directory, files[f].name);
        if (save_document(results, files[f].write, path.text, error) < 0)
            return -1;
    }
    return 0;
}
