#include "energy/order.h"

#include "base/random.h"

void find_range(const double *values, const bool *chosen, int count, double *low, double *high)
{
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < count; i++) {
        if ((values[i] < least || values[i] > most) && (!chosen || chosen[i])) {
            least = fmin(least, values[i]);
            most = fmax(most, values[i]);
        }
    }
    *low = least;
    *high = most;
}

/* Hoare's selection. */
double order_statistic(double *values, int count, int wanted)
{
    struct random random = {1};
    for (int low = 0, high = count - 1; low < high;) {
        const double pivot = values[low + random_below(&random, high - low + 1)];
        int left = low, right = high;
        while (left <= right) {
            while (values[left] < pivot)
                left++;
            while (values[right] > pivot)
                right--;
            if (left <= right) {
                const double moved = values[left];
                values[left++] = values[right];
                values[right--] = moved;
            }
        }
        low = wanted > right ? left : low;
        high = wanted < left ? right : high;
    }
    return values[wanted];
}
