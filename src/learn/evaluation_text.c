#include "learn/evaluation.h"

#include "base/common.h"

enum { NAME_WIDTH = 32, SHOWN_FEATURES = 10 };

/* The first that a report has is the one to go by, and gets the details. */
static const struct {
    const char *key, *title;
} tests[] = {
    {"given", "the model"},
    {"left_out", "applications left out"},
    {"shuffled", "a shuffled quarter"},
};

static const struct {
    const char *key, *title;
} costs[] = {
    {"saving_percent", "saving"},
    {"regret_percent", "regret"},
    {"overshoot_rows_percent", "over budget"},
    {"worst_overshoot_percent", "at worst by"},
};

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* A name from a table must not break the line or steer the terminal. */
static void print_name(const char *name, int width, FILE *out)
{
    for (; *name; name++) {
        putc((unsigned char)*name < ' ' ? '?' : *name, out);
        width -= (*name & 0xc0) != 0x80;
    }
    fprintf(out, "%*s", width > 0 ? width : 0, "");
}

static void print_heading(const char *title, const json_t *score, FILE *out)
{
    fprintf(out, "\n%-*s %8s %11s", NAME_WIDTH, title, "rows", "MAE");
    for (int i = 0; i < COUNT_OF(costs); i++)
        if (json_object_get(score, costs[i].key))
            fprintf(out, " %12s", costs[i].title);
    putc('\n', out);
}

static void print_score(const char *name, const json_t *score, FILE *out)
{
    print_name(name, NAME_WIDTH, out);
    fprintf(out, " %8.0f %11.4g", number_at(score, "rows"), number_at(score, "mae"));
    for (int i = 0; i < COUNT_OF(costs); i++)
        if (json_object_get(score, costs[i].key))
            fprintf(out, " %11.1f%%", number_at(score, costs[i].key));
    putc('\n', out);
}

static void print_details(const json_t *test, FILE *out)
{
    const char *name;
    json_t *value, *applications = json_object_get(test, "applications");
    if (json_object_size(applications))
        print_heading("Application", json_object_get(test, "model"), out);
    json_object_foreach (applications, name, value)
        print_score(name, value, out);

    fprintf(out, "\n%-*s %20s\n", NAME_WIDTH, "Feature", "MAE added if random");
    int shown = 0;
    json_object_foreach (json_object_get(test, "importance"), name, value) {
        if (shown++ == SHOWN_FEATURES)
            break;
        print_name(name, NAME_WIDTH, out);
        fprintf(out, " %20.4g\n", json_number_value(value));
    }
}

void evaluation_print(const json_t *report, FILE *out)
{
    fprintf(out, "%s for ", json_string_value(json_object_get(report, "kind")));
    print_name(json_string_value(json_object_get(report, "target")), 0, out);
    fprintf(out, ", %.0f rows%s\n", number_at(report, "rows"),
            json_is_true(json_object_get(report, "simulated")) ? ", from simulated data" : "");
    const json_t *first = nullptr;
    for (int i = 0; i < COUNT_OF(tests); i++) {
        const json_t *test = json_object_get(report, tests[i].key);
        if (!test)
            continue;
        if (!first)
            print_heading("Tested", json_object_get(first = test, "model"), out);
        print_score(tests[i].title, json_object_get(test, "model"), out);
        print_score("  the best constant", json_object_get(test, "constant"), out);
    }
    if (json_object_get(json_object_get(first, "model"), "regret_percent"))
        fprintf(out, "Saving and regret are of socket energy; the budget is %g%% of time.\n",
                number_at(report, "budget_percent"));
    print_details(first, out);
}
