#include "model/sample.h"

#include <math.h>

enum { FIGURE_COUNT = sizeof(struct sample) / sizeof(double) };

union figures {
    struct sample named;
    double all[FIGURE_COUNT];
};

struct sample sample_missing()
{
    union figures missing;
    for (int i = 0; i < FIGURE_COUNT; i++)
        missing.all[i] = NAN;
    return missing.named;
}

void sample_mean_add(struct sample_mean *mean, const struct sample *sample, double seconds)
{
    union figures added = {*sample}, sum = {mean->sum}, measured = {mean->seconds};
    for (int i = 0; i < FIGURE_COUNT; i++) {
        if (isfinite(added.all[i])) {
            sum.all[i] += added.all[i] * seconds;
            measured.all[i] += seconds;
        }
    }
    mean->sum = sum.named;
    mean->seconds = measured.named;
}

struct sample sample_mean_get(const struct sample_mean *mean)
{
    union figures result = {mean->sum}, measured = {mean->seconds};
    for (int i = 0; i < FIGURE_COUNT; i++)
        result.all[i] = measured.all[i] > 0 ? result.all[i] / measured.all[i] : NAN;
    return result.named;
}
