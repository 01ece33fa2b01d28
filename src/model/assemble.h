/* Makes a model from its parts. It goes through a file's bytes, and so through the same checks. */
#pragma once

#include "model/model.h"
#include "model/tensors.h"

/* `output` is NULL except for a network. info->kind is not read. */
struct model *model_assemble(const char *kind, const char *output, const struct model_info *info,
                             const struct tensor *list, int count, struct error *error);

/* Takes over the bytes of a file, also if it fails. An error does not name the file. */
struct model *model_open(struct bytes file, struct error *error);

/* The file's tensors, including any that the model does not use. */
const struct tensors *model_tensors(const struct model *model);
