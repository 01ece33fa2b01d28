/* libFuzzer's entry to the likwid-perfctr reader: make fuzz-perfctr. */
#include "fuzz/perfctr.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct perfctr_reading reading;
    struct error error;
    if (size > 0)
        perfctr_try(bytes, size, &reading, &error);
    return 0;
}
