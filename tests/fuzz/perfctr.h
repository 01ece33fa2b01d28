/* What must hold of the likwid-perfctr reader on any bytes, for libFuzzer and the unit test. */
#pragma once

#include "campaign/perfctr.h"

#include <stdlib.h>
#include <string.h>

/* As two sockets, of the CPUs 0-63 and 64-127. Aborts on a result that no input may give. */
static inline int perfctr_try(const void *bytes, size_t size, struct perfctr_reading *reading,
                              struct error *error)
{
    static const struct cpus sockets[] = {{{UINT64_MAX}}, {{0, UINT64_MAX}}};
    FILE *file = fmemopen((void *)bytes, size, "r");
    if (!file)
        abort();
    const int result = perfctr_read(file, "input", sockets, COUNT_OF(sockets), reading, error);
    fclose(file);
    bool sound =
        result < 0 ? strncmp(error->text, "input", strlen("input")) == 0 : reading->seconds > 0;
    for (int s = 0; result == 0 && s < COUNT_OF(sockets); s++)
        for (int c = 0; c < COUNTER_COUNT; c++)
            sound &= !(reading->sockets[s].counters[c] < 0);
    if (!sound)
        abort();
    return result;
}
