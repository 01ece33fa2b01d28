#include "energy/result.h"

#include "report/json.h"

#include <math.h>

enum { NAMED_ZONES = 3 };

static json_t *numbers(const double *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, json_measured(values[i]));
    return array;
}

static json_t *counts(const int values[ZONE_COUNT])
{
    json_t *array = json_array();
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        json_array_append_new(array, json_integer(values[zone]));
    return array;
}

static json_t *pair_names(const struct plan *plan, const int pair[2])
{
    return json_pack("[oo]", json_text(plan_name(plan, pair[0])),
                     json_text(plan_name(plan, pair[1])));
}

static double mean_rmse_z(const struct score *score)
{
    double sum = 0;
    int count = 0;
    for (int zone = 0; zone < ZONE_COUNT; zone++) {
        if (!isnan(score->rmse_z[zone])) {
            sum += score->rmse_z[zone];
            count++;
        }
    }
    return sum / count;
}

/* The zones with the least RMSE_Z* times `sign`, the least first. */
static json_t *extreme_zones(const struct score *score, double sign)
{
    json_t *array = json_array();
    bool named[ZONE_COUNT] = {};
    for (int place = 0; place < NAMED_ZONES; place++) {
        int found = -1;
        double least = INFINITY;
        for (int zone = 0; zone < ZONE_COUNT; zone++) {
            if (!named[zone] && sign * score->rmse_z_star[zone] < least) {
                least = sign * score->rmse_z_star[zone];
                found = zone;
            }
        }
        if (found < 0)
            break;
        named[found] = true;
        json_array_append_new(array, json_integer(found));
    }
    return array;
}

static json_t *formula(double constant, const double *slopes, int count)
{
    return json_pack("{s:o,s:o}", "constant", json_measured(constant), "slopes",
                     numbers(slopes, count));
}

static json_t *coefficients(const struct zones *model, enum model_form form)
{
    if (form == FORM_LRG)
        return formula(model->planes->constant, model->grid.axes[0].weights,
                       model->grid.input_count);
    if (form == FORM_GL)
        return formula(model->planes->constant, model->planes->slopes, 2);
    json_t *array = json_array();
    for (const struct plane *plane = model->planes; plane < model->planes + ZONE_COUNT; plane++)
        json_array_append_new(array, formula(plane->constant, plane->slopes, 2));
    return array;
}

static json_t *errors(double rmse_g, double rmse_z, double held_out)
{
    return json_pack("{s:o,s:o,s:o}", "rmse_g", json_measured(rmse_g), "mean_rmse_z",
                     json_measured(rmse_z), "held_out_rmse_g", json_measured(held_out));
}

static json_t *trace_models(const struct split *split, const double held_out[FORM_COUNT])
{
    json_t *models = json_object();
    for (int form = 0; form < FORM_COUNT; form++) {
        const struct score *score = &split->scores[form];
        json_t *model = errors(score->rmse_g, mean_rmse_z(score), held_out[form]);
        json_object_update_new(
            model, json_pack("{s:o,s:o,s:o,s:o,s:o}", "rmse_z", numbers(score->rmse_z, ZONE_COUNT),
                             "rmse_z_star", numbers(score->rmse_z_star, ZONE_COUNT), "best_zones",
                             extreme_zones(score, 1), "worst_zones", extreme_zones(score, -1),
                             "coefficients", coefficients(&split->fit.models[form], form)));
        json_object_set_new(models, form_names[form], model);
    }
    return models;
}

static json_t *combined(const struct study *study, int t)
{
    const struct plan *plan = &study->plan;
    const struct trace *trace = &study->traces.list[t];
    if (plan->combined[0] == NO_FEATURE)
        return json_null();
    const struct axis axis = zoning_axis(plan, COMBINED_FEATURE, &study->moments[t]);
    double weights[2], scaled[2];
    for (int i = 0; i < 2; i++) {
        weights[i] = axis.weights[plan->combined[i]];
        scaled[i] =
            weights[i] * trace_span(trace, plan->combined[i]) / trace_span(trace, trace->width);
    }
    return json_pack("{s:o,s:o,s:o}", "features", pair_names(plan, plan->combined), "weights",
                     numbers(weights, 2), "scaled_weights", numbers(scaled, 2));
}

static json_t *describe_trace(const struct study *study, int t)
{
    const struct trace *trace = &study->traces.list[t];
    const struct split *split = &study->splits[t];
    const struct grid *grid = &split->fit.models[FORM_LZ].grid;
    const double range[] = {trace->low[trace->width], trace->high[trace->width]};
    double scaled[ZONE_COUNT];
    for (int zone = 0; zone < ZONE_COUNT; zone++)
        scaled[zone] = (split->means[zone] - range[0]) / (range[1] - range[0]);
    return json_pack("{s:o,s:i,s:o,s:o,s:[oo],s:o,s:o,s:o,s:o,s:o}", "name", json_text(trace->name),
                     "rows", trace->rows, "range", numbers(range, 2), "combined",
                     combined(study, t), "edges", numbers(grid->edges[0], GRID_SIDE + 1),
                     numbers(grid->edges[1], GRID_SIDE + 1), "points", counts(split->points),
                     "training_points", counts(split->fit.training_rows), "mean",
                     numbers(split->means, ZONE_COUNT), "mean_scaled", numbers(scaled, ZONE_COUNT),
                     "models", trace_models(split, study->held_out[t]));
}

static json_t *describe_transfer(const struct study *study, int from, int to)
{
    const struct transfer *transfer = &study->transfers[from][to];
    json_t *models = json_object();
    for (int form = 0; form < FORM_COUNT; form++)
        json_object_set_new(models, form_names[form],
                            json_pack("{s:o,s:o}", "rmse_g", json_measured(transfer->plain[form]),
                                      "rescaled_rmse_g", json_measured(transfer->rescaled[form])));
    return json_pack("{s:o,s:o,s:o}", "from", json_text(study->traces.list[from].name), "to",
                     json_text(study->traces.list[to].name), "models", models);
}

static json_t *mean_models(const struct study *study)
{
    const int count = study->traces.count;
    json_t *models = json_object();
    for (int form = 0; form < FORM_COUNT; form++) {
        double rmse_g = 0, rmse_z = 0, held_out = 0;
        for (int t = 0; t < count; t++) {
            rmse_g += study->splits[t].scores[form].rmse_g / count;
            rmse_z += mean_rmse_z(&study->splits[t].scores[form]) / count;
            held_out += study->held_out[t][form] / count;
        }
        json_object_set_new(models, form_names[form], errors(rmse_g, rmse_z, held_out));
    }
    return models;
}

json_t *energy_result(const struct study *study)
{
    const struct plan *plan = &study->plan;
    json_t *candidates = json_array(), *ranking = json_array();
    json_t *traces = json_array(), *transfers = json_array();
    for (int i = 0; i < plan->width; i++)
        json_array_append_new(candidates, json_text(plan->names[i]));
    for (int i = 0; i < study->ranking.count; i++) {
        const struct ranked_pair *pair = &study->ranking.pairs[i];
        json_array_append_new(ranking,
                              json_pack("{s:o,s:o}", "features", pair_names(plan, pair->features),
                                        "rmse_g", json_measured(pair->rmse_g)));
    }
    for (int from = 0; from < study->traces.count; from++) {
        json_array_append_new(traces, describe_trace(study, from));
        for (int to = 0; to < study->traces.count; to++)
            if (to != from)
                json_array_append_new(transfers, describe_transfer(study, from, to));
    }
    return json_pack(
        "{s:i,s:s,s:b,s:o,s:o,s:o,s:s,s:I,s:s,s:s,s:o,s:o,s:o,s:o}", "format", REPORT_FORMAT,
        "kind", "energy", "simulated", study->simulated, "target",
        json_text(plan->names[plan->width]), "features", pair_names(plan, plan->pair), "candidates",
        candidates, "edges", plan->wishes.quantiles ? "quantile" : "equal", "seed",
        (json_int_t)plan->wishes.seed, "validation", study->judged_held_out ? "held_out" : "split",
        "best", form_names[study->best], "models", mean_models(study), "ranking", ranking, "traces",
        traces, "transfers", transfers);
}
