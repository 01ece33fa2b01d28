#include "harness/verdict.h"

#include <math.h>

#define ADD(sentence, format, ...)                                                                 \
    (*(sentence) = path_format("%s" format, (sentence)->text __VA_OPT__(, ) __VA_ARGS__))

static double percent(const json_t *object, const char *key)
{
    return json_measurement(json_object_get(object, key), "percent");
}

/* 0, the baseline, if nothing could be compared with it. */
static size_t choose_subject(const json_t *variants)
{
    const json_t *variant;
    size_t v, best = 0;
    json_array_foreach (variants, v, variant) {
        const double gain = percent(variant, "edp_saving");
        if (!isnan(gain) && !isnan(json_measurement(variant, "budget_percent")))
            return v;
        if (!isnan(gain) && !(gain <= percent(json_array_get(variants, best), "edp_saving")))
            best = v;
    }
    return best;
}

static void add_interval(struct path *sentence, const json_t *estimate)
{
    const double low = json_measurement(estimate, "low");
    if (!isnan(low))
        ADD(sentence, " (%.1f to %.1f)", low, json_measurement(estimate, "high"));
}

static void add_means(struct path *sentence, const json_t *variant)
{
    const double count = json_measurement(variant, "applications");
    const json_t *saving = json_object_get(variant, "saving");
    const double low = json_measurement(saving, "low");
    if (count > 1)
        ADD(sentence, "over %.0f applications, ", count);
    ADD(sentence, "%s saved %.1f%% of the sockets' energy", json_text_at(variant, "name"),
        percent(variant, "saving"));
    add_interval(sentence, saving);
    ADD(sentence, " and ran %.1f%% slower", percent(variant, "slowdown"));
    add_interval(sentence, json_object_get(variant, "slowdown"));
    if (isnan(low))
        ADD(sentence, "; intervals need more repeats");
    else if (low <= 0 && json_measurement(saving, "high") >= 0)
        ADD(sentence, "; that saving is within the noise");
}

static void add_budget(struct path *sentence, const json_t *applications, size_t subject,
                       double budget)
{
    int kept = 0, broken = 0, open = 0;
    const json_t *application, *worst = nullptr;
    double worst_percent = -INFINITY;
    size_t a;
    json_array_foreach (applications, a, application) {
        const json_t *cell = json_array_get(json_object_get(application, "results"), subject);
        const json_t *slowdown = json_object_get(cell, "slowdown");
        if (!json_is_object(slowdown))
            continue;
        ++*(json_measurement(slowdown, "high") <= budget ? &kept
            : json_measurement(slowdown, "low") > budget ? &broken
                                                         : &open);
        if (percent(cell, "slowdown") > worst_percent) {
            worst_percent = percent(cell, "slowdown");
            worst = application;
        }
    }
    const int count = kept + broken + open;
    if (!isnan(budget) && (kept == count || broken == count || open == count))
        ADD(sentence, "; %s its %g%% budget%s",
            kept     ? "it kept"
            : broken ? "it broke"
                     : "the runs cannot tell whether it keeps",
            budget, count > 1 && !open ? " on each" : "");
    else if (!isnan(budget))
        ADD(sentence, "; its %g%% budget was kept on %d, broken on %d and too close to call on %d",
            budget, kept, broken, open);
    if (count > 1)
        ADD(sentence, "; %s slowed most, by %.1f%%", json_text_at(worst, "name"), worst_percent);
}

/* Such as a cap that was left behind, which would spoil the uncapped runs. */
static bool found_caps_differ(const json_t *runs)
{
    double least = NAN, most = NAN;
    const json_t *run;
    size_t i;
    json_array_foreach (runs, i, run) {
        least = fmin(least, json_measurement(run, "found_cap_w"));
        most = fmax(most, json_measurement(run, "found_cap_w"));
    }
    return most - least > 0.5;
}

static void add_caveats(struct path *sentence, const json_t *results)
{
    const double planned = json_measurement(results, "runs_planned");
    const double failed = json_measurement(results, "runs_failed");
    const double left = planned - failed - json_measurement(results, "runs_passed");
    if (found_caps_differ(json_object_get(results, "runs")))
        ADD(sentence, "; the runs did not all start from the same caps");
    if (json_is_true(json_object_get(results, "estimated")))
        ADD(sentence, "; energy was estimated, not metered");
    if (failed > 0)
        ADD(sentence, "; %.0f of %.0f runs did not pass", failed, planned);
    if (left > 0)
        ADD(sentence, "; %.0f of %.0f runs %s still to do", left, planned, left > 1 ? "are" : "is");
}

struct path verdict_of(const json_t *results)
{
    const json_t *variants = json_object_get(results, "variants");
    const size_t subject = choose_subject(variants);
    const json_t *variant = json_array_get(variants, subject);
    struct path sentence = path_format(
        "%s: ", json_is_true(json_object_get(results, "simulated")) ? "Simulated" : "Verdict");
    if (subject == 0) {
        ADD(&sentence, "no run could be compared with an uncapped one");
    } else {
        add_means(&sentence, variant);
        add_budget(&sentence, json_object_get(results, "applications"), subject,
                   json_measurement(variant, "budget_percent"));
    }
    add_caveats(&sentence, results);
    ADD(&sentence, ".");
    return sentence;
}
