/*
 * decision: prints the microseconds of one decision of policy auto for 256 ranks on 256 hardware
 * threads, from reading the board to checking the caps, and of one change of a cap by the keeper.
 */
#include "board/check_in.h"
#include "runtime/governor.h"
#include "runtime/watch.h"

#include <stdlib.h>
#include <unistd.h>

enum { RANKS = 256, ROUNDS = 1000 };

static struct node_rank ranks[RANKS];
static struct launch launch = {"decision", RANKS, RANKS, .ranks = ranks};
static struct job job = {.launch = &launch};
static struct watch watch;
static struct governor governor;
static struct error error;

static void must(int result)
{
    if (result < 0) {
        say("%s", error.text);
        exit(1);
    }
}

static struct board *seat_ranks()
{
    static struct check_in check_in;
    for (int r = 0; r < RANKS; r++) {
        must(check_in_enter(&check_in, path_format("decision-%d", getpid()).text, &error));
        check_in.board->seats[r].slots_used = 1;
        ranks[r] = (struct node_rank){.pid = getpid(), .world_rank = r};
        cpus_add(&ranks[r].binding, r);
    }
    unlink(check_in.path.text);
    launch.board = check_in.board;
    launch.environment = environ;
    clock_gettime(CLOCK_MONOTONIC, &launch.started);
    return check_in.board;
}

static double time_decision(struct board *board, int round)
{
    for (int r = 0; r < RANKS; r++)
        board->seats[r].slots[0].calls[CALL_BLOCKS] += 100;
    clock_sleep(job.settings.interval_s);
    const double began = clock_thread_cpu();
    struct observation observation = {};
    watch_look(&watch,
               (double[MAX_SOCKETS]){governor.throttles[0].cap_w, governor.throttles[1].cap_w});
    watch_read_meters(&watch);
    watch_end_interval(&watch, &observation);
    observation.wall_s = round * job.settings.interval_s;
    governor_decide(&governor, &observation);
    governor_enforce(&governor, false);
    governor_verify(&governor, &observation);
    return clock_thread_cpu() - began;
}

int main()
{
    struct board *board = seat_ranks();
    must(settings_load(&job.settings, environ, &error));
    must(topology_load(&job.topology, job.settings.sysroot.text, environ, &error));
    placement_find(&job.placement, &launch, &job.topology);
    must(watch_open(&watch, &job, &error));
    governor_open(&governor, &job, nullptr);

    double deciding_s = 0, held_w;
    for (int round = 0; round < ROUNDS; round++)
        deciding_s += time_decision(board, round);
    if (!governor.keeper)
        return 1;
    const double began = clock_now();
    for (int round = 0; round < ROUNDS; round++)
        must(keeper_set(governor.keeper, 0, 150 + round % 2, &held_w, &error));
    printf("%.1f %.1f\n", 1e6 * deciding_s / ROUNDS, 1e6 * (clock_now() - began) / ROUNDS);
    governor_finish(&governor);
    return 0;
}
