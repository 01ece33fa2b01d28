#include "sim/node.h"

#include "base/clock.h"
#include "sim/guest.h"
#include "sim/probe.h"
#include "sim/sysroot.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_GUESTS = 16 };

static constexpr double tick_s = 0.005;
static constexpr double busy_check_s = 0.1;
static constexpr double settling_s = 0.03; /* the time constant with which a cap takes hold */
static constexpr double power_noise = 0.01;
static constexpr double noise_memory_s = 0.2;

struct chip_state {
    double set_cap_w, effective_cap_w;
    double clock;
    double noise;
    double energy_j;
};

struct sim_node {
    struct sim_options options;
    struct random random;
    struct sysroot sysroot;
    int listener;
    struct guest guests[MAX_GUESTS];
    int guest_count;
    struct rank *ranks[MAX_GUESTS * MAX_NODE_RANKS]; /* those of all guests */
    int rank_count;
    struct probe probe;
    struct chip_state chips[CHIP_COUNT];
    struct counts counts;
    double ticked_at, job_energy_j;
};

static double weight_on(const struct rank *rank, int chip)
{
    return rank->sockets >> chip & 1 ? 1.0 / __builtin_popcount(rank->sockets) : 0;
}

/* However few the ranks on a chip, they stand for all its cores. */
static struct load load_of(const struct sim_node *node, int chip)
{
    struct load load = {};
    double ranks = 0;
    for (int r = 0; r < node->rank_count; r++) {
        const struct rank *rank = node->ranks[r];
        const double weight = weight_on(rank, chip);
        ranks += weight;
        load.computing += weight * rank->busy * (1 - rank->mpi_share);
        load.spinning += weight * rank->busy * rank->mpi_share;
        load.workload.clock_share += weight * rank->workload.clock_share;
        load.workload.calm_share += weight * rank->workload.calm_share;
    }
    if (ranks == 0)
        return load;
    return (struct load){{load.workload.clock_share / ranks, load.workload.calm_share / ranks},
                         load.computing / ranks,
                         load.spinning / ranks};
}

static void advance_chip(struct sim_node *node, int chip, double seconds)
{
    struct chip_state *state = &node->chips[chip];
    state->effective_cap_w +=
        (state->set_cap_w - state->effective_cap_w) * -expm1(-seconds / settling_s);
    state->set_cap_w = sysroot_cap(&node->sysroot, chip, state->set_cap_w);
    const double kept = exp(-seconds / noise_memory_s);
    state->noise =
        kept * state->noise + sqrt(1 - kept * kept) * power_noise * random_normal(&node->random);

    const struct load load = load_of(node, chip);
    const struct operating_point point = chip_settle(chip, &load, state->effective_cap_w);
    const double power_w = point.power_w * (1 + state->noise);
    state->clock = point.clock;
    state->energy_j += power_w * seconds;
    node->job_energy_j += node->rank_count ? power_w * seconds : 0;
    for (int c = 0; c < COUNTER_COUNT; c++)
        node->counts.events[chip][c] += point.rates[c] * seconds;
    sysroot_show(&node->sysroot, chip, power_w, state->energy_j);
}

/* Of `seconds` spent computing, a slower chip would have got only a part done. */
static void charge(const struct sim_node *node, struct rank *rank, double seconds)
{
    for (int chip = 0; chip < CHIP_COUNT; chip++) {
        double lost = 1 - 1 / chip_slowdown(&rank->workload, node->chips[chip].clock);
        rank->owed_s += weight_on(rank, chip) * rank->busy * (1 - rank->mpi_share) * seconds * lost;
    }
}

static void tick(struct sim_node *node)
{
    const double now = clock_now(), seconds = now - node->ticked_at;
    node->ticked_at = now;
    for (int g = 0; g < node->guest_count; g++)
        guest_look(&node->guests[g]);
    for (int r = 0; r < node->rank_count; r++)
        if (now - node->ranks[r]->last_check.at >= busy_check_s)
            rank_check_busy(node->ranks[r], now);

    node->counts.seconds += seconds;
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        advance_chip(node, chip, seconds);
    for (int r = 0; r < node->rank_count; r++)
        charge(node, node->ranks[r], seconds);
    if (!node->options.workload)
        probe_step(&node->probe, node->ranks, node->rank_count);
    ranks_collect_debts(node->ranks, node->rank_count);
}

static void list_ranks(struct sim_node *node)
{
    node->rank_count = 0;
    for (struct guest *guest = node->guests; guest < node->guests + node->guest_count; guest++) {
        for (struct rank *rank = guest->ranks; rank < guest->ranks + guest->rank_count; rank++) {
            node->ranks[node->rank_count++] = rank;
            if (node->options.workload)
                rank->workload = *node->options.workload;
        }
    }
}

static void admit(struct sim_node *node)
{
    int connection = accept4(node->listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection >= 0 && node->guest_count < MAX_GUESTS)
        node->guests[node->guest_count++] = (struct guest){.connection = connection};
    else if (connection >= 0)
        close(connection);
}

void sim_node_run(struct sim_node *node, int descriptor)
{
    enum { CALLER, LISTENER, GUESTS };
    struct pollfd news[GUESTS + MAX_GUESTS] = {[CALLER] = {descriptor, POLLIN, 0},
                                               [LISTENER] = {node->listener, POLLIN, 0}};
    while (!news[CALLER].revents) {
        for (int g = 0; g < node->guest_count; g++)
            news[GUESTS + g] = (struct pollfd){node->guests[g].connection, POLLIN, 0};
        if (clock_poll_until(news, GUESTS + node->guest_count, node->ticked_at + tick_s) > 0) {
            for (int g = node->guest_count; g-- > 0;) {
                if (news[GUESTS + g].revents &&
                    !guest_serve(&node->guests[g], &node->counts, &node->random)) {
                    guest_close(&node->guests[g]);
                    node->guests[g] = node->guests[--node->guest_count];
                }
            }
            if (news[LISTENER].revents)
                admit(node);
            list_ranks(node);
        }
        if (clock_now() >= node->ticked_at + tick_s)
            tick(node);
    }
}

struct sim_node *sim_node_create(const struct sim_options *options, struct error *error)
{
    struct sim_node *node = calloc(1, sizeof *node);
    if (!node) {
        error_errno(error, "cannot simulate");
        return nullptr;
    }
    node->options = *options;
    node->random = (struct random){options->seed};
    node->listener = -1;
    if (sysroot_create(&node->sysroot, !options->without_meter, error) < 0 ||
        (node->listener = guest_listen(node->sysroot.path.text, error)) < 0) {
        sim_node_destroy(node);
        return nullptr;
    }
    /* A huge page stays in the TLB, so touching it leaves no trace. Children inherit this. */
    if (!options->workload)
        prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    for (int chip = 0; chip < CHIP_COUNT; chip++)
        node->chips[chip].set_cap_w = node->chips[chip].effective_cap_w = CHIP_DEFAULT_CAP_W;
    node->ticked_at = clock_now() - tick_s;
    tick(node);
    return node;
}

void sim_node_destroy(struct sim_node *node)
{
    for (int g = 0; g < node->guest_count; g++)
        guest_close(&node->guests[g]);
    close(node->listener);
    sysroot_destroy(&node->sysroot);
    free(node);
}

const char *sim_node_sysroot(const struct sim_node *node)
{
    return node->sysroot.path.text;
}

double sim_node_job_energy(const struct sim_node *node)
{
    return node->job_energy_j;
}
