#include "control/stray.h"

#include "control/forecast.h"
#include "control/slack.h"

#include <math.h>

struct range {
    double likely, most;
};

static struct range loss_in(const struct phase *phase, const struct span *span, double worst)
{
    double likely = fmin(forecast_loss(phase, span->caps.depths), worst);
    double doubt = sqrt(slack_variance(phase, nullptr, span->caps.depths));
    return (struct range){likely, fmin(likely + 3 * doubt, worst)};
}

/* Takes the span for a mixture of two phases, in the proportion that its rate implies. */
static struct range passage_loss(const struct span *span, const struct phase *before,
                                 const struct phase *after, double worst)
{
    struct range from = loss_in(before, span, worst), to = loss_in(after, span, worst);
    double from_rate = ledger_uncapped(&before->time), to_rate = ledger_uncapped(&after->time);
    double least_shortfall = (1 - span->rate / fmin(from_rate, to_rate)) / span->caps.capped;
    double shortfall = 1 - span->rate / fmax(from_rate, to_rate);
    from_rate *= 1 - from.likely * span->caps.capped;
    to_rate *= 1 - to.likely * span->caps.capped;
    double share = before == after ? NAN : (span->rate - from_rate) / (to_rate - from_rate);
    if (!(share > -0.2 && share < 1.2))
        return (struct range){from.likely,
                              fmax(from.most, fmin(fmax(shortfall, worst / 3), worst))};
    share = fmax(0, fmin(share, 1));
    double likely =
        fmax(from.likely + share * (to.likely - from.likely), fmin(least_shortfall, worst));
    return (struct range){likely, fmax(likely, from.most + share * (to.most - from.most))};
}

struct account stray_account(const struct span *span, const struct phase *before,
                             const struct phase *after)
{
    double worst = forecast_worst_loss(span->caps.depths), cut = 0;
    struct range loss = {worst / 3, worst};
    if (before && after && span->rate > 0 && before->signal == span->signal &&
        after->signal == span->signal)
        loss = passage_loss(span, before, after, worst);

    double capped = span->caps.capped * span->caps.intervals;
    const struct phase *like = before ? before : after;
    if (like)
        cut = span->caps.capped * forecast_cut(like, span->caps.depths);
    double uncapped_energy = span->energy / (1 - cut), saved = uncapped_energy - span->energy;
    return (struct account){
        .intervals = span->caps.intervals,
        .capped_intervals = capped,
        .lost = loss.likely * capped,
        .unseen_lost = (loss.most - loss.likely) * capped,
        .energy = span->energy,
        .saved = saved,
        .unseen_saved = like ? saved / 4 : span->energy * span->caps.capped * worst,
        .lost_energy = loss.likely * span->caps.capped * uncapped_energy,
    };
}
