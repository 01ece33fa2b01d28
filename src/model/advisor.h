/*
 * A model put to work: it proposes a socket's cap, in watts, from the socket's features. A plain
 * model predicts that cap. A time model predicts the relative time under any cap, and so can be
 * asked about any budget.
 */
#pragma once

#include "base/file.h"
#include "base/settings.h"
#include "hardware/topology.h"
#include "model/model.h"
#include "model/sample.h"

/* What makes a time model: one more input, the cap as a share of the cap found, and its target. */
#define CAP_SHARE_FEATURE "trial_cap_share"
#define TIME_TARGET "label_time"

/* An open loop must trust its model. A policy that checks by measurement can take any hint. */
enum model_trust { MODEL_MUST_FIT, MODEL_IS_A_HINT };

/* What a time model is asked for: of these caps, the one with least energy within the budget. */
struct aim {
    double slowdown_percent;
    double found_w;
    struct number_list caps_w; /* falling */
};

struct cap_model;

/*
 * Loads `path`, or, if that is empty, the installed model that fits the node best. For a hint, the
 * other installed models that fit stand by, for a socket that lacks the first one's inputs.
 */
struct cap_model *cap_model_open(const char *path, const struct topology *topology,
                                 enum model_trust trust, struct error *error);
void cap_model_close(struct cap_model *model);

/* Until it has an aim, a time model proposes nothing. */
void cap_model_aim(struct cap_model *model, const struct aim *aim);

/* Of the model that answered last, or else of the best. */
const char *cap_model_path(const struct cap_model *model);
const struct model_info *cap_model_info(const struct cap_model *model);

/* Fits struct advisor, with the model as its context. */
double cap_model_propose(const void *context, const struct sample *sample, struct error *why_not);
