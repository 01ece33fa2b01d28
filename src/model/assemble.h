/* Makes a model from its parts. It goes through a file's bytes, and so through the same checks. */
#pragma once

#include "model/model.h"
#include "model/tensors.h"

/* `output` is null except for a network. info->kind is not read. */
struct model *model_assemble(const char *kind, const char *output, const struct model_info *info,
                             const struct tensor *list, int count, struct error *error);

/* The same weights or trees, with other metadata. */
struct model *model_reassemble(const struct model *model, const struct model_info *info,
                               struct error *error);

/* The tensor that marks an export. */
#define SAMPLES_TENSOR "samples"

/* These two accept an export, and their errors name no file. The bytes are taken over in any case.
 */
struct model *model_open(struct bytes file, struct error *error);
struct model *model_read(const char *path, struct error *error);

/* The file's tensors, including any that the model does not use. */
const struct tensors *model_tensors(const struct model *model);
