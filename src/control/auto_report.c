/* What policy auto can tell of a run. */
#include "control/auto.h"

#include <math.h>
#include <stdio.h>

struct outcome auto_outcome(const void *state)
{
    const struct controller *controller = state;
    struct account account = auto_account(controller);
    struct outcome outcome = account_outcome(&account, fmax(controller->rest_w, 0),
                                             controller->setup.settings->interval_s);
    const char *status = "Capped as deeply as paid and the budget allowed.";
    if (!controller->phases.count)
        status =
            "Nothing was capped: MPI calls, marks and counters gave no usable sign of progress.";
    else if (controller->found_no_gain && account.capped_intervals < 0.25 * account.intervals)
        status = "Mostly uncapped: no cap that was tried saves energy.";
    else if (account.capped_intervals < 0.25 * account.intervals)
        status = "Mostly uncapped: the job was too short or too uneven to show what a cap costs.";
    snprintf(outcome.status, sizeof outcome.status, "%s", status);
    return outcome;
}

void auto_list_findings(const void *state, finding_visitor *visit, void *context)
{
    const struct controller *controller = state;
    const struct policy_setup *setup = &controller->setup;
    for (int p = 0; p < controller->phases.count; p++) {
        for (int s = 0; s < setup->socket_count; s++) {
            const struct response *socket = &controller->phases.known[p]->sockets[s];
            struct finding finding = {p, s, sample_mean_get(&socket->uncapped), .cap_w = 0};
            for (int knot = 1; knot <= CURVE_KNOTS && socket->paced; knot++) {
                if (socket->intervals_at[knot] < 2)
                    continue;
                double depth = knot * socket->speed.step;
                finding.cap_w = setup->ranges[s].found_w * (1 - depth);
                finding.seconds = socket->intervals_at[knot] * setup->settings->interval_s;
                finding.relative_time = exp(curve_fall(&socket->speed, depth));
                finding.relative_power =
                    socket->metered ? exp(-curve_fall(&socket->power, depth)) : NAN;
                visit(&finding, context);
            }
        }
    }
}
