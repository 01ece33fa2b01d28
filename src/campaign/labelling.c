#include "campaign/labelling.h"

#include "base/file.h"
#include "campaign/cases.h"
#include "model/advisor.h"

#include <math.h>

/* With more different caps than this, the curve is given at every so many percent. */
enum { MOST_CURVE_COLUMNS = 24, COARSE_STEP = 5 };

struct survey {
    int cases, labelled, with_cap, drifting;
    bool columns[101]; /* the percents at which the curve is given */
};

static double best_cap(const struct labelling *labelling, const struct trial_case *of)
{
    return isnan(labelling->budget) ? case_most_efficient_cap(of)
                                    : case_thriftiest_cap(of, labelling->budget);
}

static bool has_label(const struct labelling *labelling, const struct trial_case *of)
{
    for (int percent = 0; percent < 100; percent++)
        if (!isnan(of->points[percent].time))
            return true;
    return !labelling->curves && of->caps > 1 && !isnan(best_cap(labelling, of));
}

static void thin_out(bool columns[101])
{
    int count = 0, lowest = 100;
    for (int percent = 100; percent >= 0; percent--) {
        count += columns[percent];
        lowest = columns[percent] ? percent : lowest;
    }
    for (int percent = lowest; count > MOST_CURVE_COLUMNS && percent <= 100; percent++)
        columns[percent] = percent % COARSE_STEP == 0;
}

static struct survey take_survey(const struct labelling *labelling, const struct trials *trials)
{
    struct survey survey = {};
    struct trial_case one;
    for (int next = 0; cases_next(trials, &next, labelling->most_drift, &one); survey.cases++) {
        survey.drifting += one.drifting;
        if (!has_label(labelling, &one))
            continue;
        survey.labelled++;
        survey.with_cap += !isnan(best_cap(labelling, &one));
        for (int percent = 0; percent <= 100; percent++)
            survey.columns[percent] |= !isnan(one.points[percent].cap_w);
    }
    thin_out(survey.columns);
    return survey;
}

static void write_header(struct table_writer *writer, const struct labelling *labelling,
                         const struct survey *survey)
{
    provenance_write_header(writer);
    for (int f = 0; f < FEATURE_COUNT; f++)
        table_write_text(writer, feature_name(f));
    if (labelling->curves) {
        table_write_text(writer, CAP_SHARE_FEATURE);
        table_write_text(writer, TIME_TARGET);
        table_write_text(writer, "label_power");
    } else {
        table_write_text(writer, "label_cap_w");
        table_write_text(writer, "label_found_cap_w");
    }
    for (int percent = 0; percent <= 100 && !labelling->curves; percent++) {
        if (survey->columns[percent]) {
            table_write_text(writer, path_format("label_time_%d", percent).text);
            table_write_text(writer, path_format("label_power_%d", percent).text);
        }
    }
    table_end_row(writer);
}

static void start_row(struct table_writer *writer, const struct trial_case *of)
{
    provenance_write(writer, &of->from);
    for (int f = 0; f < FEATURE_COUNT; f++)
        table_write_number(writer, of->features[f]);
}

static void write_point(struct table_writer *writer, struct cap_point point)
{
    table_write_number(writer, point.time);
    table_write_number(writer, point.power);
}

static void write_curve(struct table_writer *writer, const struct trial_case *of)
{
    for (const struct cap_point *point = of->points; point <= &of->points[100]; point++) {
        if (isnan(point->time))
            continue;
        start_row(writer, of);
        table_write_number(writer, point->cap_w / of->found_cap_w);
        write_point(writer, *point);
        table_end_row(writer);
    }
}

static void write_case(struct table_writer *writer, const struct trial_case *of, double cap_w,
                       const struct survey *survey)
{
    start_row(writer, of);
    table_write_number(writer, cap_w);
    table_write_number(writer, of->found_cap_w);
    for (int percent = 0; percent <= 100; percent++)
        if (survey->columns[percent])
            write_point(writer, case_interpolate(of, percent));
    table_end_row(writer);
}

static int tell_gaps(const struct labelling *labelling, const struct survey *survey, int trials,
                     struct error *error)
{
    const char *cap_needs = isnan(labelling->budget)
                                ? "power and instructions at every cap planned (with --slowdown, "
                                  "a pace does instead of instructions)"
                                : "power and a pace at every cap planned";
    if (survey->drifting)
        say("%d of %d trials are left out, as the program's pace drifted by over %g%% around them",
            survey->drifting, trials, 100 * labelling->most_drift);
    error_set(error, "a curve needs a pace at the cap found and at another");
    if (!labelling->curves)
        error_set(error, "%s, and label_cap_w needs %s", error->text, cap_needs);
    if (!survey->labelled)
        return error_set(error, "none of the %d cases gets a label: %s", survey->cases,
                         error->text);
    if (survey->labelled < survey->cases)
        say("%d of %d cases are left out: %s", survey->cases - survey->labelled, survey->cases,
            error->text);
    if (!labelling->curves && survey->with_cap < survey->labelled)
        say("%d of %d rows have no label_cap_w, which needs %s",
            survey->labelled - survey->with_cap, survey->labelled, cap_needs);
    return 0;
}

int labelling_write(const struct labelling *labelling, struct trials *trials, FILE *out,
                    struct error *error)
{
    cases_sort(trials);
    const struct survey survey = take_survey(labelling, trials);
    if (tell_gaps(labelling, &survey, trials->count, error) < 0)
        return -1;

    struct table_writer writer = {.out = out};
    struct trial_case one;
    write_header(&writer, labelling, &survey);
    for (int next = 0; cases_next(trials, &next, labelling->most_drift, &one);) {
        if (!has_label(labelling, &one))
            continue;
        if (labelling->curves)
            write_curve(&writer, &one);
        else
            write_case(&writer, &one, best_cap(labelling, &one), &survey);
    }
    return 0;
}
