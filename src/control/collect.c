#include "control/collect.h"

#include "control/grid.h"
#include "control/stint.h"
#include "control/tour.h"

#include <math.h>
#include <stdlib.h>

enum { UNCAPPED = -1 };

/* A single trial's stages. A tour's are numbered by the wall clock, and the odd ones are capped. */
enum { WAITING, CHARACTERISING, MEASURING, OVER };

static constexpr double patience_s = 30;

struct subject {
    bool leased;
    struct number_list grid_w;
    struct stint stint;
    struct reading last, last_but_one;
    struct visit visits[MAX_ALLOWED_CAPS];
    struct reading *readings; /* for each round, those of tour_settle; or a single trial's two */
};

struct collect {
    struct policy_setup setup;
    bool single;
    int grid_size, first_lower; /* the place of the first cap that lowers some socket */
    int rounds, rounds_done;
    double elapsed_s, stage_began_s, done_at_s;
    struct observation before;
    long long stage;
    int place;            /* of the cap chosen for the stage */
    int unbroken;         /* stages measured in a row, up to the last */
    uint64_t places_seen; /* in this round */
    struct subject subjects[];
};

static int tour_length(const struct collect *collect)
{
    return collect->grid_size - collect->first_lower;
}

static int readings_a_round(const struct collect *collect)
{
    return collect->single ? 2 : tour_length(collect) + 1;
}

static void destroy(void *state)
{
    struct collect *collect = state;
    for (int s = 0; s < collect->setup.socket_count; s++)
        free(collect->subjects[s].readings);
    free(collect);
}

static void *create(const struct policy_setup *setup)
{
    const struct settings *settings = setup->settings;
    struct collect *collect =
        calloc(1, sizeof *collect + setup->socket_count * sizeof(struct subject));
    if (!collect)
        return nullptr;
    *collect = (struct collect){*setup, .single = settings->trial.count > 0,
                                .first_lower = MAX_ALLOWED_CAPS, .place = UNCAPPED};
    collect->rounds = collect->single ? 1 : (int)settings->rounds;
    for (int s = 0; s < setup->socket_count; s++) {
        struct subject *subject = &collect->subjects[s];
        subject->leased = !isnan(setup->ranges[s].found_w);
        subject->grid_w = grid_of(&settings->allowed_caps_w, setup->ranges[s]);
        collect->grid_size = subject->grid_w.count;
        for (int place = 0; place < collect->grid_size && place < collect->first_lower; place++)
            if (subject->grid_w.values[place] < setup->ranges[s].found_w)
                collect->first_lower = place;
        subject->readings =
            calloc((size_t)collect->rounds * (collect->grid_size + 1), sizeof *subject->readings);
        if (!subject->readings) {
            destroy(collect);
            return nullptr;
        }
    }
    return collect;
}

static int check_plan(const struct collect *collect, struct error *error)
{
    const struct number_list *trial = &collect->setup.settings->trial;
    if (!collect->setup.settings->rows.text[0])
        return error_set(error, "policy collect needs PCAP_MPI_ROWS, a directory for its trials");
    if (tour_length(collect) <= 0)
        return error_set(error, "no allowed cap is below the cap found");
    for (int i = 0; i < trial->count; i++)
        if (trial->count != 2 || trial->values[i] > collect->grid_size)
            return error_set(error, "PCAP_MPI_TRIAL needs two places from 1 to %d",
                             collect->grid_size);
    return 0;
}

/* Each stage has one interval more than it measures, in which the cap settles. */
static double stage_intervals(const struct settings *settings, double measured_s)
{
    return fmax(1, round(measured_s / settings->interval_s)) + 1;
}

static int place_in(const struct collect *collect, long long stage)
{
    const double *trial = collect->setup.settings->trial.values;
    if (collect->single)
        return stage == WAITING ? UNCAPPED : (int)trial[stage != CHARACTERISING] - 1;
    return stage % 2 ? collect->first_lower + (int)(stage / 2 % tour_length(collect)) : UNCAPPED;
}

static double cap_of(const struct collect *collect, int socket)
{
    return collect->place == UNCAPPED ? collect->setup.ranges[socket].found_w
                                      : collect->subjects[socket].grid_w.values[collect->place];
}

static struct reading read_stint(const struct subject *subject)
{
    return (struct reading){sample_mean_get(&subject->stint.mean),
                            stint_performance(&subject->stint)};
}

/* Whether every socket spent at least half of the time asked for under the stage's cap. */
static bool is_measured(const struct collect *collect, double asked_s)
{
    for (int s = 0; s < collect->setup.socket_count; s++)
        if (collect->subjects[s].leased && !(collect->subjects[s].stint.seconds > asked_s / 2))
            return false;
    return true;
}

static bool has_waited(const struct collect *collect)
{
    const struct settings *settings = collect->setup.settings;
    return collect->elapsed_s >= settings->wait_s - settings->interval_s / 2;
}

static void begin_stage(struct collect *collect, long long stage)
{
    collect->stage = stage;
    collect->place = place_in(collect, stage);
    collect->stage_began_s = collect->elapsed_s;
    for (int s = 0; s < collect->setup.socket_count; s++)
        collect->subjects[s].stint = (struct stint){};
}

/* A stage that is disturbed goes on for longer, up to a point. */
static int follow_trial(struct collect *collect, struct error *error)
{
    const struct settings *settings = collect->setup.settings;
    const bool first = collect->stage == CHARACTERISING;
    const double asked_s = first ? settings->characterise_s : settings->hold_s;
    const double overdue_s = collect->elapsed_s - collect->stage_began_s -
                             (stage_intervals(settings, asked_s) - 0.5) * settings->interval_s;
    if (collect->stage == WAITING ? !has_waited(collect) : collect->stage == OVER || overdue_s < 0)
        return 0;
    if (collect->stage != WAITING && !is_measured(collect, asked_s))
        return overdue_s < asked_s + patience_s
                   ? 0
                   : error_set(error, "a pause or another user kept the trial's cap out of force");
    for (int s = 0; s < collect->setup.socket_count; s++)
        collect->subjects[s].readings[!first] = read_stint(&collect->subjects[s]);
    collect->rounds_done = collect->stage == MEASURING;
    begin_stage(collect, collect->stage + 1);
    return 0;
}

/* A visit that is disturbed is simply made again, the next time round. */
static void end_tour_stage(struct collect *collect, long long next)
{
    const int length = tour_length(collect);
    const bool measured =
        collect->stage != WAITING && is_measured(collect, collect->setup.settings->hold_s);
    collect->unbroken = measured ? collect->unbroken + 1 : 0;
    const bool ends_visit = collect->place == UNCAPPED && collect->unbroken >= 3;
    const int visit = ends_visit ? place_in(collect, collect->stage - 1) - collect->first_lower : 0;
    collect->places_seen |= (uint64_t)ends_visit << visit;
    const bool ends_round = __builtin_popcountll(collect->places_seen) == length;

    for (struct subject *subject = collect->subjects;
         subject < collect->subjects + collect->setup.socket_count; subject++) {
        const struct reading reading = read_stint(subject);
        if (ends_visit)
            subject->visits[visit] = (struct visit){subject->last_but_one, subject->last, reading};
        if (ends_round)
            tour_settle(subject->visits, length,
                        subject->readings + collect->rounds_done * (length + 1));
        subject->last_but_one = subject->last;
        subject->last = reading;
    }
    if (ends_round) {
        collect->rounds_done++;
        collect->places_seen = 0;
    }
    if (next != collect->stage + 1)
        collect->unbroken = 0;
}

static void follow_tour(struct collect *collect, double wall_s)
{
    const struct settings *settings = collect->setup.settings;
    const long long stage = llround(wall_s / settings->interval_s) /
                            (long long)stage_intervals(settings, settings->hold_s);
    if (!has_waited(collect) || stage == collect->stage)
        return;
    if (!collect_is_done(collect))
        end_tour_stage(collect, stage);
    begin_stage(collect, stage);
}

static int observe(struct collect *collect, const struct observation *observation,
                   struct error *error)
{
    const struct policy_setup *setup = &collect->setup;
    for (int s = 0; s < setup->socket_count; s++)
        stint_add(&collect->subjects[s].stint, s, &collect->before, observation,
                  cap_of(collect, s) < setup->ranges[s].found_w, setup->ranges[s].found_w);
    collect->before = *observation;
    collect->elapsed_s += observation->duration_s;
    if (!collect_is_done(collect))
        collect->done_at_s = collect->elapsed_s;
    if (collect->single)
        return follow_trial(collect, error);
    follow_tour(collect, observation->wall_s);
    return 0;
}

/* A node that is done stays in step for a while, as others may have begun a little later. */
static bool may_leave(const struct collect *collect)
{
    const struct settings *settings = collect->setup.settings;
    const double lag = collect->single ? 1 : 2 * stage_intervals(settings, settings->hold_s);
    return collect_is_done(collect) &&
           (collect->setup.alone ||
            collect->elapsed_s - collect->done_at_s > (lag - 0.5) * settings->interval_s);
}

static int decide(void *state, const struct observation *observation, struct decision *decision,
                  struct error *error)
{
    struct collect *collect = state;
    if (observation ? observe(collect, observation, error) < 0 : check_plan(collect, error) < 0)
        return -1;
    const char *reason = collect->stage == WAITING ? "waiting to collect" : "collecting trials";
    if (may_leave(collect)) {
        collect->place = UNCAPPED;
        reason = "the trials are done";
    }
    for (int s = 0; s < collect->setup.socket_count; s++)
        decision->sockets[s] = (struct choice){cap_of(collect, s), reason};
    return 0;
}

int collect_rounds_done(const void *state)
{
    return ((const struct collect *)state)->rounds_done;
}

bool collect_is_done(const void *state)
{
    const struct collect *collect = state;
    return collect->rounds_done == collect->rounds;
}

/* Each cap of a tour both characterises a case and is a trial of every case. */
static void list_tour(struct collected row, const struct reading *readings,
                      collected_visitor *visit, void *context)
{
    for (int x = 0; x < row.planned_caps; x++) {
        row.place = x + 1;
        row.character = &readings[x].character;
        for (int y = 0; y < row.planned_caps; y++) {
            row.performance = readings[y].performance;
            row.performance.drift = fmax(row.performance.drift, readings[x].performance.drift);
            visit(&row, context);
        }
    }
}

void collect_list(const void *state, collected_visitor *visit, void *context)
{
    const struct collect *collect = state;
    const int count = readings_a_round(collect);
    for (int round = 0; round < collect->rounds_done; round++) {
        for (int s = 0; s < collect->setup.socket_count; s++) {
            const struct reading *readings = collect->subjects[s].readings + round * count;
            if (collect->subjects[s].leased && collect->single)
                visit(&(struct collected){s, 0, place_in(collect, CHARACTERISING) + 1,
                                          collect->grid_size, &readings[0].character,
                                          readings[1].performance},
                      context);
            else if (collect->subjects[s].leased)
                list_tour((struct collected){s, round + 1, .planned_caps = count}, readings, visit,
                          context);
        }
    }
}

const struct policy_ops collect_policy = {.create = create, .destroy = destroy, .decide = decide};
