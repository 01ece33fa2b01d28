/* The model loader under libFuzzer: make fuzz-model. */
#include "support/model_probe.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct model *model = probe_open(bytes, size, &error);
    if (model && !probe_predictions(model))
        abort();
    model_destroy(model);
    return 0;
}
