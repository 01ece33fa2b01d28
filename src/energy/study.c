#include "energy/study.h"

#include "learn/selection.h"

#include <stdlib.h>

static int load(struct study *study, const struct wishes *wishes, char *const *paths, int count,
                struct error *error)
{
    for (int i = 0; i < count; i++)
        if (!(study->tables[i] = table_read(paths[i], error)))
            return -1;
    if (plan_settle(&study->plan, wishes, study->tables, count, error) < 0)
        return -1;
    for (int i = 0; i < count; i++)
        if (traces_add(&study->traces, study->tables[i], &study->plan, error) < 0)
            return -1;

    study->judged_held_out = true;
    for (int t = 0; t < study->traces.count; t++) {
        const struct trace *trace = &study->traces.list[t];
        study->simulated |= trace->simulated;
        study->judged_held_out &= trace->fold_count > 1;
        if (wishes->group && trace->fold_count < 2)
            return error_set(error, "all rows of '%s' have the same '%s', so none can be left out",
                             trace->name, wishes->group);
    }
    return 0;
}

static void choose_pair(struct study *study)
{
    struct plan *plan = &study->plan;
    for (int t = 0; t < study->traces.count; t++)
        fit_gather(&study->moments[t], &study->traces.list[t], nullptr);
    ranking_make(&study->ranking, plan, &study->traces, study->moments);
    for (int a = 0; a < 2; a++)
        if (plan->pair[a] == NO_FEATURE)
            plan->pair[a] = study->ranking.pairs[0].features[a];
}

static int test_on_other_nodes(struct study *study, int from, struct error *error)
{
    const struct trace *traces = study->traces.list;
    struct fit fit;
    if (fit_afresh(&fit, &study->plan, &traces[from], nullptr, error) < 0)
        return -1;
    for (int to = 0; to < study->traces.count; to++) {
        if (to != from) {
            struct transfer *transfer = &study->transfers[from][to];
            validate_transfer(transfer->plain, &fit, &traces[to], nullptr);
            validate_transfer(transfer->rescaled, &fit, &traces[to], &traces[from]);
        }
    }
    return 0;
}

static int validate(struct study *study, struct error *error)
{
    double errors[FORM_COUNT] = {};
    for (int t = 0; t < study->traces.count; t++) {
        const struct trace *trace = &study->traces.list[t];
        if (validate_split(&study->splits[t], &study->plan, trace, &study->moments[t], error) < 0 ||
            validate_held_out(study->held_out[t], &study->plan, trace, error) < 0 ||
            (study->traces.count > 1 && test_on_other_nodes(study, t, error) < 0))
            return -1;
        for (int form = 0; form < FORM_COUNT; form++)
            errors[form] += study->judged_held_out ? study->held_out[t][form]
                                                   : study->splits[t].scores[form].rmse_g;
    }
    /* Where only rounding tells two apart, the simpler wins. */
    for (int form = 0; form < FORM_COUNT; form++)
        if (errors[form] < errors[study->best] - 1e-6)
            study->best = form;
    return 0;
}

struct study *study_create(const struct wishes *wishes, char *const *paths, int path_count,
                           struct error *error)
{
    struct study *study = calloc(1, sizeof *study);
    if (!study) {
        error_errno(error, "cannot fit the models");
        return nullptr;
    }
    if (regression_prepare(error) == 0 && load(study, wishes, paths, path_count, error) == 0) {
        choose_pair(study);
        if (validate(study, error) == 0)
            return study;
    }
    study_destroy(study);
    return nullptr;
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    traces_free(&study->traces);
    for (int i = 0; i < MAX_TRACES; i++)
        table_destroy(study->tables[i]);
    free(study);
}

int study_save(const struct study *study, enum model_form form, const char *path,
               struct error *error)
{
    const struct plan *plan = &study->plan;
    if (study->traces.count > 1)
        return error_set(error, "a saved model is of one trace, and there are %d",
                         study->traces.count);
    const char *names[MAX_AXIS_INPUTS];
    for (int i = 0; i < plan->width; i++)
        names[i] = plan->names[i];
    struct model_info info = {.target = plan->names[plan->width], .feature_names = names};
    struct fit fit;
    if (selection_provenance(study->tables[0], &(struct selection){}, &info, error) < 0 ||
        fit_afresh(&fit, plan, &study->traces.list[0], nullptr, error) < 0)
        return -1;
    struct model *model = zones_to_model(&fit.models[form], &info, error);
    const int result = model ? model_save(model, path, error)
                             : error_set(error, "cannot save %s: %s", path, error->text);
    model_destroy(model);
    return result;
}
