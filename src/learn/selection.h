/* Which columns of a table a selection means, and what the table says of its own origin. */
#pragma once

#include "learn/dataset.h"

/* Fills `columns`, which has room for MAX_MODEL_FEATURES, and returns how many; or -1. */
int selection_features(const struct table *table, const struct selection *selection, int *columns,
                       struct error *error);

/* Sets info->cpu and info->simulated. */
int selection_provenance(struct table *table, const struct selection *selection,
                         struct model_info *info, struct error *error);
