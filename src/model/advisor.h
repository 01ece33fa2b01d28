/* A model put to work: it proposes a socket's cap, in watts, from the socket's features. */
#pragma once

#include "base/file.h"
#include "hardware/topology.h"
#include "model/model.h"
#include "model/sample.h"

/* An open loop must trust its model. A policy that checks by measurement can take any hint. */
enum model_trust { MODEL_MUST_FIT, MODEL_IS_A_HINT };

struct cap_model;

/* Loads `path`, or, if that is empty, the installed model that fits the node best. */
struct cap_model *cap_model_open(const char *path, const struct topology *topology,
                                 enum model_trust trust, struct error *error);
void cap_model_close(struct cap_model *model);

const char *cap_model_path(const struct cap_model *model);
const struct model_info *cap_model_info(const struct cap_model *model);

/* Fits struct advisor, with the model as its context. */
double cap_model_propose(const void *model, const struct sample *sample, struct error *why_not);
