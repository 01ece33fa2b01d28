#include "control/response.h"

#include <math.h>

/* Below this, time outside MPI is too short to tell a speed. */
static constexpr double least_busy = 0.03;

/* The share of waiting follows about this many intervals of reference, and more if it is noisy. */
static constexpr double wait_memory = 16;
static constexpr double wait_precision = 0.007;

/* A wait under way as a span ends is counted in it, though this much may belong to the next. */
static constexpr double wait_blur = 0.3;

/* A cap above the mean power clips only the peaks. */
static double bite(double depth, double knee)
{
    return fmax(0.5, fmin(1 + (depth - knee) / 0.05, 1));
}

/* Wide enough for code that does not notice a cap, and for code that slows more than its power. */
static struct slope speed_prior(double depth, double knee)
{
    double below = fmax(0, depth - knee);
    return (struct slope){bite(depth, knee) * (0.4 + 0.8 * below),
                          fmax(bite(depth, knee), 0.8) * (0.7 + 0.6 * below)};
}

static struct slope power_prior(double depth, double knee)
{
    return (struct slope){bite(depth, knee) / (1 - depth), 0.4};
}

double response_work(const struct response *response, double wait)
{
    return fmax(1 - (1 - response->false_wait) * wait, least_busy);
}

/* Scaled so that a new idea of the false wait leaves the uncapped speed as it was. */
static double speed_of(const struct response *response, const struct span *span, int socket)
{
    if (!(span->busy[socket] > least_busy))
        return NAN;
    return span->rates[socket] / response_work(response, 1 - span->busy[socket]) *
           response_work(response, response->wait) / fmax(1 - response->wait, least_busy);
}

void response_start(struct response *response, int socket, const struct span *span,
                    struct cap_range range)
{
    response->wait = 1 - span->busy[socket];
    double speed = speed_of(response, span, socket), power_w = span->powers_w[socket];
    response->paced = speed > 0;
    response->metered = power_w > 0;
    /* A socket that works without a sign of progress could be slowed unseen. */
    response->can_cap =
        range.floor_w < range.found_w && (response->paced || span->busy[socket] <= least_busy);

    if (!response->metered)
        power_w = range.found_w > 0 ? range.found_w : 1;
    double deepest = response->can_cap ? 1 - range.floor_w / range.found_w : 0;
    double knee = response->can_cap ? 1 - power_w / range.found_w : 0;
    curve_start(&response->speed, response->paced ? speed : 1, deepest, knee, speed_prior);
    curve_start(&response->power, power_w, deepest, knee, power_prior);
}

static bool read_curve(const struct curve *curve, double value, const struct exposure *caps,
                       int socket, double rounding, struct reading *reading)
{
    if (!(value > 0))
        return false;
    struct curve_point point = {value, fmin(caps->depths[socket], CURVE_KNOTS * curve->step),
                                caps->capped, caps->intervals, rounding};
    *reading = curve_reading(curve, &point);
    return true;
}

bool response_read_speed(const struct response *response, int socket, const struct span *span,
                         struct reading *reading)
{
    double blur = wait_blur * span->iteration * (1 - span->busy[socket]);
    return response->paced &&
           read_curve(&response->speed, speed_of(response, span, socket), &span->caps, socket,
                      span->rounding + blur * blur, reading);
}

bool response_read_power(const struct response *response, int socket, const struct span *span,
                         struct reading *reading)
{
    return read_curve(&response->power, span->powers_w[socket], &span->power_caps, socket, 0,
                      reading);
}

void response_learn(struct response *response, int socket, const struct span *span, double unseen)
{
    const struct exposure *caps = &span->caps;
    filter_pass_time(&response->speed.filter, fmax(0, unseen - caps->intervals));
    curve_pass_time(&response->speed, caps->intervals);
    curve_pass_time(&response->power, caps->intervals);
    struct reading reading;
    if (response_read_speed(response, socket, span, &reading))
        filter_learn(&response->speed.filter, &reading);
    if (response_read_power(response, socket, span, &reading)) {
        filter_learn(&response->power.filter, &reading);
        response->metered = true;
    }
    response->intervals_at[curve_knot(&response->speed, caps->depths[socket])] +=
        caps->capped * caps->intervals;

    bool exposed = !span_is_reference(span);
    if (!exposed && isfinite(span->busy[socket])) {
        response->wait_basis =
            fmin(response->wait_basis,
                 wait_memory + response->speed.filter.noise / (wait_precision * wait_precision)) +
            caps->intervals;
        response->wait +=
            (1 - span->busy[socket] - response->wait) * caps->intervals / response->wait_basis;
    }
    if (response->paced && span->rates[socket] > 0) {
        response->lead[exposed] += span->rates[socket] / span->rate * caps->intervals;
        response->lead_intervals[exposed] += caps->intervals;
    }
}

double response_power_w(const struct response *response, double depth)
{
    if (!response->metered && !response->can_cap)
        return 0;
    return exp(response->power.filter.mean[FILTER_LEVEL] - curve_fall(&response->power, depth));
}

double response_lag(const struct response *response)
{
    if (!(response->lead[0] > 0 && response->lead[1] > 0))
        return 0;
    return 1 - response->lead[1] / response->lead_intervals[1] /
                   (response->lead[0] / response->lead_intervals[0]);
}
