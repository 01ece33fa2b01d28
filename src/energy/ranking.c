#include "energy/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct evidence {
    const struct plan *plan;
    const struct traces *traces;
    const struct moments *moments;
};

static double mean_rmse_g(const struct evidence *evidence, const int *features, int count)
{
    double sum = 0;
    for (int t = 0; t < evidence->traces->count; t++) {
        struct axis terms[2];
        for (int i = 0; i < count; i++)
            terms[i] = zoning_axis(evidence->plan, features[i], &evidence->moments[t]);
        sum += 100 * regression_fit(&evidence->moments[t], terms, count).rmse /
               trace_span(&evidence->traces->list[t], evidence->plan->width);
    }
    return sum / evidence->traces->count;
}

/* As in the paper, cycles run across and L upwards; of others, the better alone runs across. */
static double claim_to_columns(const struct evidence *evidence, int feature)
{
    if (feature == COMBINED_FEATURE)
        return -INFINITY;
    if (strcasestr(plan_name(evidence->plan, feature), "cycles"))
        return INFINITY;
    return -mean_rmse_g(evidence, &feature, 1);
}

static void add_pair(struct ranking *ranking, const struct evidence *evidence, int a, int b)
{
    const bool swap = claim_to_columns(evidence, b) > claim_to_columns(evidence, a);
    struct ranked_pair *pair = &ranking->pairs[ranking->count++];
    *pair = (struct ranked_pair){.features = {swap ? b : a, swap ? a : b}};
    pair->rmse_g = mean_rmse_g(evidence, pair->features, 2);
}

static int by_error(const void *first, const void *second)
{
    const struct ranked_pair *a = first, *b = second;
    if (a->rmse_g != b->rmse_g)
        return a->rmse_g < b->rmse_g ? -1 : 1;
    return memcmp(a->features, b->features, sizeof a->features);
}

void ranking_make(struct ranking *ranking, const struct plan *plan, const struct traces *traces,
                  const struct moments *moments)
{
    const struct evidence evidence = {plan, traces, moments};
    ranking->count = 0;
    for (int a = 0; a < plan->width; a++) {
        for (int b = a + 1; b < plan->width; b++)
            add_pair(ranking, &evidence, a, b);
        if (plan->combined[0] != NO_FEATURE && a != plan->combined[0] && a != plan->combined[1])
            add_pair(ranking, &evidence, a, COMBINED_FEATURE);
    }
    qsort(ranking->pairs, ranking->count, sizeof *ranking->pairs, by_error);
}
