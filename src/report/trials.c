#include "report/trials.h"

#include "base/common.h"
#include "model/features.h"

void trials_write_header(struct table_writer *writer)
{
    static const char *const before[] = {"application", "host", "cpu", "origin", "case"};
    static const char *const after[] = {
        "found_cap_w", "trial_cap_w", "trial_seconds", "trial_power_w", "trial_instructions_per_s",
        "trial_pace"};
    for (int i = 0; i < COUNT_OF(before); i++)
        table_write_text(writer, before[i]);
    for (int f = 0; f < FEATURE_COUNT; f++)
        table_write_text(writer, feature_name(f));
    for (int i = 0; i < COUNT_OF(after); i++)
        table_write_text(writer, after[i]);
    table_end_row(writer);
}

void trials_write(struct table_writer *writer, const struct trial *trial)
{
    const char *const before[] = {trial->application, trial->host, trial->cpu,
                                  trial->simulated ? "simulated" : "measured", trial->case_name};
    const double after[] = {trial->found_cap_w,        trial->cap_w, trial->seconds, trial->power_w,
                            trial->instructions_per_s, trial->pace};
    double features[FEATURE_COUNT];
    features_compute(&trial->character, features);
    for (int i = 0; i < COUNT_OF(before); i++)
        table_write_text(writer, before[i]);
    for (int f = 0; f < FEATURE_COUNT; f++)
        table_write_number(writer, features[f]);
    for (int i = 0; i < COUNT_OF(after); i++)
        table_write_number(writer, after[i]);
    table_end_row(writer);
}
