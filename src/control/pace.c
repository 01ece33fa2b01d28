#include "control/pace.h"

#include "control/windows.h"

#include <math.h>

/* How long the power that a socket reports takes to follow a new cap. */
static constexpr double power_lag_s = 0.03;

/* A signal that moves more rarely than this, in intervals, gives way to the next, or to none. */
static const double slow_gap[SIGNAL_NONE] = {20, 4, 4}, useless_gap = 100;

/* Counters include spinning, so they are believed only where there is next to none. */
static constexpr double most_spinning = 0.05;

/* A span needs this many counts, unless we know when they came. */
static constexpr double least_untimed_count = 8;

static constexpr double partly_capped_doubt = 0.1;

void pace_start(struct pace *pace, double interval_s)
{
    *pace = (struct pace){
        .sums.signal = SIGNAL_NONE, .settling.interval_s = interval_s, .jitter = 0.02};
}

static double rate_of(enum signal signal, const struct sample *sample)
{
    if (signal != SIGNAL_INSTRUCTIONS)
        return signal == SIGNAL_MARKS ? sample->marks_per_s : sample->calls_per_s;
    if (!(sample->mpi_share < most_spinning))
        return NAN;
    return sample->counters[COUNTER_INSTRUCTIONS] * (1 - sample->mpi_share);
}

static enum signal choose_signal(struct pace *pace, int socket_count, const struct sample *samples,
                                 double intervals)
{
    enum signal brisk = SIGNAL_NONE, slow = SIGNAL_NONE;
    for (int signal = SIGNAL_NONE - 1; signal >= 0; signal--) {
        struct beat *beat = &pace->beats[signal];
        beat->quiet += intervals;
        for (int s = 0; s < socket_count && beat->quiet > 0; s++) {
            if (rate_of(signal, &samples[s]) > 0)
                *beat =
                    (struct beat){0, fmax(fmax(beat->quiet, 1), fmin(beat->gap, useless_gap) / 2)};
        }
        if (beat->gap == 0 || beat->gap > useless_gap || beat->quiet > 2.5 * beat->gap)
            continue;
        if (beat->gap <= slow_gap[signal])
            brisk = signal;
        else if (signal != SIGNAL_INSTRUCTIONS)
            slow = signal;
    }
    return brisk != SIGNAL_NONE ? brisk : slow;
}

static struct exposure read_caps(const struct policy_setup *setup, const struct sample *samples,
                                 const struct decision *chosen, bool reference)
{
    struct exposure caps = {};
    for (int s = 0; s < setup->socket_count; s++) {
        /* A limit that someone else has set is part of the uncapped job. */
        if (!(chosen->sockets[s].cap_w < setup->ranges[s].found_w))
            continue;
        double cap_w = isnan(samples[s].cap_w) ? chosen->sockets[s].cap_w : samples[s].cap_w;
        cap_w = fmax(cap_w, setup->ranges[s].floor_w);
        double depth = 1 - cap_w / setup->ranges[s].found_w;
        if (depth > 0.002) {
            caps.depths[s] = depth;
            caps.capped = 1;
        }
    }
    if (caps.capped || setup->alone)
        caps.exposed = caps.capped;
    else
        caps.exposed = reference ? windows_skewed_share(setup->settings->interval_s) : 1;
    return caps;
}

static void expose(struct exposure *sums, const struct exposure *caps, double intervals)
{
    sums->intervals += intervals;
    sums->capped += caps->capped * intervals;
    sums->exposed += caps->exposed * intervals;
    for (int s = 0; s < MAX_SOCKETS; s++)
        sums->depths[s] += caps->depths[s] * intervals;
}

static void average(struct exposure *sums)
{
    for (int s = 0; s < MAX_SOCKETS && sums->capped > 0; s++)
        sums->depths[s] /= sums->capped;
    sums->capped /= fmax(sums->intervals, 1e-9);
    sums->exposed /= fmax(sums->intervals, 1e-9);
}

static void add_power(struct pace *pace, const struct policy_setup *setup,
                      const struct sample *samples, const struct exposure *caps, double intervals)
{
    double lag = power_lag_s / setup->settings->interval_s;
    bool settled = true;
    for (int s = 0; s < setup->socket_count; s++) {
        if (samples[s].power_w > 0)
            pace->sums.energy += samples[s].power_w * intervals;
        settled &= lag < 0.1 * intervals || fabs(caps->depths[s] - pace->before.depths[s]) < 0.03;
    }
    if (!settled)
        return;
    lag = fmin(lag, intervals);
    expose(&pace->sums.power_caps, &pace->before, lag);
    expose(&pace->sums.power_caps, caps, intervals - lag);
    for (int s = 0; s < setup->socket_count; s++)
        pace->sums.powers_w[s] += samples[s].power_w * intervals;
}

/* When the signal last moved on each socket, in intervals ago. Returns the mean. */
static double read_ages(enum signal signal, const struct policy_setup *setup,
                        const struct observation *observation, double ages[])
{
    double sum = 0, count = 0;
    for (int s = 0; s < setup->socket_count && signal <= SIGNAL_CALLS; s++) {
        double age_s =
            (signal == SIGNAL_MARKS ? observation->mark_age_s : observation->call_age_s)[s];
        ages[s] = age_s > 0 ? age_s / setup->settings->interval_s : 0;
        if (rate_of(signal, &observation->sockets[s]) > 0) {
            sum += ages[s];
            count++;
        }
    }
    return count ? sum / count : 0;
}

/* Whether enough has been counted, on every socket that is not just standing by. */
static bool is_complete(const struct pace *pace, const struct policy_setup *setup, double least)
{
    if (pace->sums.signal > SIGNAL_CALLS)
        return true;
    bool all = true, any = false, ample = false;
    for (int s = 0; s < setup->socket_count; s++) {
        double count = pace->sums.rates[s];
        all &= !(count < least);
        any |= count >= least;
        ample |= count >= 2 * least;
    }
    return pace->beats[pace->sums.signal].quiet == 0 && ((all && any) || ample);
}

/* Turns counts into rates, and time spent waiting into busy shares. */
static void measure(const struct pace *pace, const struct policy_setup *setup, const double ages[],
                    double open, struct span *span)
{
    double sum = 0, counts = 0, sockets = 0;
    for (int s = 0; s < setup->socket_count; s++) {
        double count = span->rates[s], length = fmax(open + pace->ages[s] - ages[s], 0.01);
        span->rates[s] = count / length;
        span->busy[s] = fmax(0, 1 - span->busy[s] / (count > 0 ? length : open));
        if (count >= 0) {
            sum += span->rates[s];
            counts += ages[s] > 0 ? INFINITY : count;
            sockets++;
        }
    }
    span->rate = sum > 0 ? sum / sockets : NAN;
    span->rounding = sum > 0 ? sockets * sockets / (6 * counts * counts) : 0;
}

/* Follows the median step from rate to rate, which a change of phase now and then leaves alone. */
static void follow_jitter(struct pace *pace, struct span *span)
{
    if (span->rate > 0 && pace->last_rate > 0) {
        double step = fmax(0.12, 1.2 / sqrt((double)++pace->rates_seen));
        bool above = fabs(log(span->rate / pace->last_rate)) > pace->jitter;
        pace->jitter = fmax(above ? pace->jitter * (1 + step) : pace->jitter / (1 + step), 0.002);
    }
    if (span->rate > 0)
        pace->last_rate = span->rate;
    span->jitter = pace->jitter;
}

/* `signal` is the one to go on with; a span that had another has no rate. */
static struct span close_span(struct pace *pace, const struct policy_setup *setup,
                              enum signal signal, const double ages[])
{
    struct span span = pace->sums;
    average(&span.caps);
    for (int s = 0; s < setup->socket_count; s++)
        span.powers_w[s] /= span.power_caps.intervals;
    average(&span.power_caps);
    span.signal = signal == span.signal ? signal : SIGNAL_NONE;
    span.rate = NAN;
    if (span.signal != SIGNAL_NONE)
        measure(pace, setup, ages, pace->open, &span);
    follow_jitter(pace, &span);
    /* Which part of a long iteration a cap slowed, we cannot know. */
    if (setup->alone && span.caps.intervals > 1.3 && !span_is_reference(&span) &&
        span.caps.capped < 0.85)
        span.rounding += partly_capped_doubt * partly_capped_doubt;
    return span;
}

bool pace_add(struct pace *pace, const struct policy_setup *setup,
              const struct observation *observation, const struct decision *chosen, bool reference,
              struct span *span)
{
    const struct sample *samples = observation->sockets;
    double interval_s = setup->settings->interval_s, ages[MAX_SOCKETS] = {};
    double intervals = observation->duration_s / interval_s;
    enum signal signal = choose_signal(pace, setup->socket_count, samples, intervals);
    double age = read_ages(signal, setup, observation, ages);

    struct span *sums = &pace->sums;
    struct exposure caps = read_caps(setup, samples, chosen, reference);
    add_power(pace, setup, samples, &caps, intervals);
    for (int s = 0; s < setup->socket_count && signal != SIGNAL_NONE; s++) {
        sums->rates[s] += rate_of(signal, &samples[s]) * observation->duration_s;
        sums->busy[s] += samples[s].least_mpi_share * intervals;
    }
    pace->open += intervals;
    bool moved = signal != SIGNAL_NONE && pace->beats[signal].quiet == 0;
    pace->silence = moved ? age : pace->silence + intervals;

    /* A span runs from one count to another; the rest of the interval begins the next. */
    bool ends =
        signal != sums->signal || is_complete(pace, setup, age > 0 ? 0.9 : least_untimed_count);
    pace->settling.usual_age += 0.2 * (age - pace->settling.usual_age);
    double lag = fmin(settling_lag(&pace->settling), intervals);
    double tail = ends ? fmin(age, intervals - lag) : 0;
    expose(&sums->caps, &pace->before, lag);
    expose(&sums->caps, &caps, intervals - lag - tail);
    sums->released += pace->before.exposed - caps.exposed;
    pace->before = caps;
    if (!ends)
        return false;

    *span = close_span(pace, setup, signal, ages);
    span->iteration = fmin(2 * pace->settling.usual_age / span->caps.intervals, 1);

    /* A signal that we turn to while it is quiet has to move once before a span can start. */
    if (!moved && signal != sums->signal)
        signal = SIGNAL_NONE;
    *sums = (struct span){.signal = signal};
    expose(&sums->caps, &caps, tail);
    for (int s = 0; s < setup->socket_count; s++)
        pace->ages[s] = ages[s];
    pace->open = 0;
    return true;
}
