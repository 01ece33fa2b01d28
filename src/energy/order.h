/* Order statistics of numbers, none of which is NaN. */
#pragma once

/* Of the values that `chosen` marks; null marks all. */
void find_range(const double *values, const bool *chosen, int count, double *low, double *high);

/* The value that sorting would put at `wanted`. It reorders the values. */
double order_statistic(double *values, int count, int wanted);
