/* Policy predict, Schiffmann's open loop: characterise for t1, predict, snap, hold for t2. */
#include "control/grid.h"

#include <math.h>
#include <stdlib.h>

/* One gap in the counters is bad luck, and uncaps the socket; a run of them will not end. */
enum { MAX_BLIND_ROUNDS = 3 };

/* A sampler may need this long to start, so blind rounds before it are not held against it. */
static constexpr double start_up_s = 5;

struct predict {
    struct policy_setup setup;
    struct sample_mean character[MAX_SOCKETS];
    double elapsed_s;
    double watched_s;
    int watched_intervals;
    double hold_left_s;
    int blind_rounds;
};

static void *create(const struct policy_setup *setup)
{
    struct predict *predict = calloc(1, sizeof *predict);
    if (predict)
        predict->setup = *setup;
    return predict;
}

/* The nearest allowed cap within the range; of two equally near, the higher. */
static double snap(double proposal_w, const struct number_list *allowed, struct cap_range range)
{
    const struct number_list caps_w = grid_of(allowed, range);
    double best_w = caps_w.values[0];
    for (int i = 1; i < caps_w.count; i++)
        if (fabs(caps_w.values[i] - proposal_w) < fabs(best_w - proposal_w))
            best_w = caps_w.values[i];
    return best_w;
}

/* Returns whether any socket got a prediction. */
static bool choose_caps(struct predict *predict, struct decision *decision, struct error *why_not)
{
    const struct policy_setup *setup = &predict->setup;
    bool any = false;
    for (int s = 0; s < setup->socket_count; s++) {
        struct sample character = sample_mean_get(&predict->character[s]);
        double proposal_w = setup->advisor.propose(setup->advisor.context, &character, why_not);
        if (isfinite(proposal_w)) {
            double cap_w = snap(proposal_w, &setup->settings->allowed_caps_w, setup->ranges[s]);
            decision->sockets[s] = (struct choice){cap_w, "the model's prediction"};
            any = true;
        } else {
            decision->sockets[s] =
                (struct choice){setup->ranges[s].found_w, "the model's inputs are missing"};
        }
        predict->character[s] = (struct sample_mean){};
    }
    predict->watched_s = 0;
    predict->watched_intervals = 0;
    return any;
}

static int decide(void *state, const struct observation *observation, struct decision *decision,
                  struct error *error)
{
    struct predict *predict = state;
    const struct settings *settings = predict->setup.settings;
    if (!predict->setup.advisor.propose)
        return error_set(error, "policy predict has no model");
    if (!observation) {
        for (int s = 0; s < predict->setup.socket_count; s++)
            decision->sockets[s].reason = "characterising, before the first prediction";
        return 0;
    }

    /* Periods end at the nearest interval's end, whatever the jitter. */
    const double slack_s = settings->interval_s / 2;
    predict->elapsed_s += observation->duration_s;
    if (predict->hold_left_s > slack_s) {
        predict->hold_left_s -= observation->duration_s;
        return 0;
    }
    for (int s = 0; s < predict->setup.socket_count; s++)
        sample_mean_add(&predict->character[s], &observation->sockets[s], observation->duration_s);
    predict->watched_s += observation->duration_s;
    /* Each of the two event sets needs an interval. */
    if (++predict->watched_intervals < 2 || predict->watched_s < settings->characterise_s - slack_s)
        return 0;

    if (choose_caps(predict, decision, error)) {
        predict->hold_left_s = settings->hold_s;
        predict->blind_rounds = 0;
    } else if (predict->elapsed_s > start_up_s && ++predict->blind_rounds == MAX_BLIND_ROUNDS) {
        return -1;
    }
    return 0;
}

const struct policy_ops predict_policy = {.create = create, .destroy = free, .decide = decide};
