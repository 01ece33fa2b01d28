#include "energy/regression.h"

#include "base/common.h"

#include <dlfcn.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>

/* Of the correlation matrix: an eigenvalue below this share of the largest is rounding noise. */
static constexpr double least_eigenvalue = 1e-11;

static typeof(LAPACKE_dgelss_work) *solve;

/* Linked in, the BLAS behind LAPACKE would start its threads in every subcommand. */
int regression_prepare(struct error *error)
{
    setenv("OPENBLAS_NUM_THREADS", "1", true);
    void *library = dlopen("liblapacke.so.3", RTLD_LAZY);
    solve = library ? dlsym(library, "LAPACKE_dgelss_work") : nullptr;
    return solve ? 0 : error_set(error, "cannot load LAPACKE: %s", dlerror());
}

static double dot(const double a[BATCH_ROWS], const double b[BATCH_ROWS])
{
    /* So many sums apart make vectors, and keep the adders busy. */
    double sums[8] = {}, total = 0;
    for (int k = 0; k < BATCH_ROWS; k += COUNT_OF(sums))
        for (int lane = 0; lane < COUNT_OF(sums); lane++)
            sums[lane] += a[k + lane] * b[k + lane];
    for (int lane = 0; lane < COUNT_OF(sums); lane++)
        total += sums[lane];
    return total;
}

void moments_add(struct moments *moments, const double *const *columns, const int *rows, int count)
{
    double offsets[moments->width + 1][BATCH_ROWS], ones[BATCH_ROWS], *product = moments->products;
    for (int k = 0; k < BATCH_ROWS; k++)
        ones[k] = 1;
    for (int i = 0; count && i <= moments->width; i++) {
        if (moments->count == 0)
            moments->origin[i] = columns[i][rows[0]];
        for (int k = 0; k < count; k++)
            offsets[i][k] = columns[i][rows[k]] - moments->origin[i];
        for (int k = count; k < BATCH_ROWS; k++)
            offsets[i][k] = 0;
        moments->sums[i] += dot(offsets[i], ones);
        for (int j = 0; j <= i; j++)
            *product++ += dot(offsets[i], offsets[j]);
    }
    moments->count += count;
}

double moments_mean(const struct moments *moments, int column)
{
    return moments->origin[column] + moments->sums[column] / moments->count;
}

struct axis axis_of(int input)
{
    struct axis axis = {};
    axis.weights[input] = 1;
    return axis;
}

static double covariance(const struct moments *moments, int i, int j)
{
    const double product = moments->products[i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i];
    return (product - moments->sums[i] * moments->sums[j] / moments->count) / moments->count;
}

static double covariance_with(const struct moments *moments, const struct axis *term, int column)
{
    double sum = 0;
    for (int i = 0; i < moments->width; i++)
        if (term->weights[i] != 0)
            sum += term->weights[i] * covariance(moments, i, column);
    return sum;
}

static double covariance_of(const struct moments *moments, const struct axis *a,
                            const struct axis *b)
{
    double sum = 0;
    for (int i = 0; i < moments->width; i++)
        if (a->weights[i] != 0)
            sum += a->weights[i] * covariance_with(moments, b, i);
    return sum;
}

struct regression regression_fit(const struct moments *moments, const struct axis *terms, int count)
{
    const int target = moments->width;
    struct regression fit = {.constant = moments_mean(moments, target)};
    double scales[count], correlations[count][count], eigenvalues[count], work[5 * count];
    for (int i = 0; i < count; i++) {
        const double variance = covariance_of(moments, &terms[i], &terms[i]);
        scales[i] = variance > 0 ? 1 / sqrt(variance) : 0;
        fit.slopes[i] = covariance_with(moments, &terms[i], target) * scales[i];
        for (int j = 0; j <= i; j++)
            correlations[i][j] = correlations[j][i] =
                covariance_of(moments, &terms[i], &terms[j]) * scales[i] * scales[j];
    }
    lapack_int rank;
    if (solve(LAPACK_COL_MAJOR, count, count, 1, *correlations, count, fit.slopes, count,
              eigenvalues, least_eigenvalue, &rank, work, 5 * count) != 0)
        return (struct regression){NAN, .rmse = NAN};

    double unexplained = covariance(moments, target, target);
    for (int i = 0; i < count; i++) {
        fit.slopes[i] *= scales[i];
        unexplained -= fit.slopes[i] * covariance_with(moments, &terms[i], target);
        for (int input = 0; input < moments->width; input++)
            fit.constant -= fit.slopes[i] * terms[i].weights[input] * moments_mean(moments, input);
    }
    fit.rmse = sqrt(fmax(0, unexplained));
    return fit;
}
