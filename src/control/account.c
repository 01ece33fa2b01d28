#include "control/account.h"

#include <math.h>

/* The budget should hold as a rule, and all but surely to within half a point. */
static constexpr double usual_deviations = 0.6;
static constexpr double sure_deviations = 2.8;
static constexpr double tolerance = 0.005;

/* Each reference window moves the estimate, and the caps should not jump with it. */
static constexpr double leeway_deviations = 1;

/* A surprise and a large error seldom come together. */
static constexpr double surprise_deviations = 1.2;

/* For about so many intervals the noise itself is in doubt. */
static constexpr double youth = 15;

static constexpr double interval_deviations = 2.2;

/* A meter's lag blurs the saving by this share; readings that it would blur more are left out. */
static constexpr double meter_blur = 0.02;

void account_add(struct account *sum, const struct account *part)
{
    sum->intervals += part->intervals;
    sum->measured_intervals += part->measured_intervals;
    sum->capped_intervals += part->capped_intervals;
    sum->lost += part->lost;
    sum->lost_variance += part->lost_variance;
    sum->unseen_lost += part->unseen_lost;
    sum->energy += part->energy;
    sum->saved += part->saved;
    sum->saved_variance += part->saved_variance;
    sum->unseen_saved += part->unseen_saved;
    sum->lost_energy += part->lost_energy;
}

struct credit account_credit(const struct account *account, double budget)
{
    double lost = account->lost + account->unseen_lost, uncapped = account->intervals - lost;
    double deviation = sqrt(account->lost_variance) * (1 + youth / (account->intervals + 5));
    double margin =
        fmax(usual_deviations * deviation, sure_deviations * deviation - tolerance * uncapped);
    double earned = budget * uncapped - lost, aim = earned - margin;
    return (struct credit){aim, aim + leeway_deviations * deviation,
                           earned + tolerance * uncapped - surprise_deviations * deviation};
}

/* `used` and `spared` add up to what the run would have used uncapped. */
static struct estimate saving(double used, double spared, double doubt, double interval_s)
{
    if (!(used > 0))
        return outcome_missing().saving;
    return (struct estimate){100 * spared / (used + spared),
                             100 * (spared - doubt) / fmax(used + spared - doubt, used / 10),
                             100 * (spared + doubt) / (used + spared + doubt),
                             (used + spared) * interval_s};
}

static double slowdown(const struct account *account, double lost)
{
    return 100 * lost / fmax(account->intervals - lost, account->intervals / 10);
}

static double doubt_of(double variance, double unseen)
{
    return hypot(interval_deviations * sqrt(variance), unseen);
}

struct outcome account_outcome(const struct account *account, double rest_w, double interval_s)
{
    struct outcome outcome = outcome_missing();
    if (!(account->measured_intervals > 0))
        return outcome;

    double lost = account->lost;
    double lost_doubt = doubt_of(account->lost_variance, account->unseen_lost);
    outcome.slowdown = (struct estimate){
        slowdown(account, lost), slowdown(account, lost - lost_doubt),
        slowdown(account, lost + lost_doubt), (account->intervals - lost) * interval_s};

    double power_w = (account->energy + account->saved) / account->intervals;
    double spared = account->saved - account->lost_energy;
    double doubt = hypot(doubt_of(account->saved_variance, account->unseen_saved),
                         meter_blur * account->saved);
    outcome.saving =
        saving(account->energy, spared, hypot(doubt, lost_doubt * power_w), interval_s);
    if (account->energy > 0)
        outcome.node_saving =
            saving(account->energy + rest_w * account->intervals, spared - rest_w * lost,
                   hypot(doubt, lost_doubt * (power_w + rest_w)), interval_s);
    return outcome;
}
