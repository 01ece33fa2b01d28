#include "report/curve.h"

#include <math.h>

static double mean_power(const json_t *history, double from_s, double to_s)
{
    const json_t *power = json_object_get(history, "power_w");
    const double step_s = json_measurement(history, "step_s");
    if (!(step_s > 0 && from_s >= 0))
        return NAN;
    const size_t count = json_array_size(power);
    double joules = 0, seconds = 0;
    for (size_t i = fmin(from_s / step_s, count); i < count && i * step_s < to_s; i++) {
        const json_t *watts = json_array_get(power, i);
        const double overlap_s = fmin(to_s, (i + 1) * step_s) - fmax(from_s, i * step_s);
        joules += overlap_s * json_number_value(watts);
        seconds += json_is_number(watts) ? overlap_s : 0;
    }
    return seconds > 0 ? joules / seconds : NAN;
}

int report_power_curve(const json_t *report, double *watts, int count)
{
    const double step_s = json_measurement(report, "elapsed_s") / count;
    int result = -1;
    for (int i = 0; i < count; i++)
        watts[i] = NAN;
    const json_t *node, *socket;
    size_t n, s;
    json_array_foreach (json_object_get(report, "nodes"), n, node) {
        json_array_foreach (json_object_get(node, "sockets"), s, socket) {
            const json_t *history = json_object_get(socket, "history");
            for (int i = 0; i < count; i++) {
                const double power_w = mean_power(history, i * step_s, (i + 1) * step_s);
                if (isfinite(power_w)) {
                    watts[i] = isnan(watts[i]) ? power_w : watts[i] + power_w;
                    result = 0;
                }
            }
        }
    }
    return result;
}
