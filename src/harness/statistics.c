#include "harness/statistics.h"

#include <math.h>

void series_add(struct series *series, double value)
{
    const double deviation = value - series->mean;
    series->mean += deviation / ++series->count;
    series->squares += deviation * (value - series->mean);
}

/* P(|T| < sqrt(degrees) tan(angle)), which is a finite sum for whole degrees of freedom. */
static double share_within(double angle, int degrees)
{
    const int odd = degrees % 2;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1, sum = 0;
    for (int power = odd; power <= degrees - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_t95(int degrees)
{
    double low = 0, high = M_PI_2;
    while (high - low > 1e-12) {
        const double middle = (low + high) / 2;
        *(share_within(middle, degrees) < 0.95 ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(low);
}

struct interval series_interval(const struct series *series, int count)
{
    double used = 0, sum = 0, variance = 0, spread = 0;
    for (const struct series *one = series; one < series + count; one++) {
        if (one->count == 0)
            continue;
        const double own = one->count > 1 ? one->squares / (one->count - 1) / one->count : NAN;
        used++;
        sum += one->mean;
        variance += own;
        spread += own * own / (one->count - 1);
    }
    const double mean = used ? sum / used : NAN;
    double margin = variance;
    /* Rounded down, to the wider interval, but not for an error in the last bit. */
    if (spread > 0)
        margin = student_t95((int)(variance * variance / spread + 1e-6)) * sqrt(variance) / used;
    return (struct interval){mean, mean - margin, mean + margin};
}
