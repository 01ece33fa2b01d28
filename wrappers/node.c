#include "node.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

enum { GROUP_TAG = 0x7063 };

/* Static, since a rank that failed to allocate would leave the others waiting in a collective. */
static struct node_rank ranks[MAX_NODE_RANKS];

static handle create_communicator(const struct abi *abi, const struct board *board)
{
    static int members[MAX_NODE_RANKS];
    for (int seat = 0; seat < board->seat_count; seat++)
        members[seat] = board->seats[seat].world_rank;
    handle everyone = 0, group = 0, communicator = 0;
    abi->Comm_group(abi->world, &everyone);
    abi->Group_incl(everyone, board->seat_count, members, &group);
    abi->Comm_create_group(abi->world, group, GROUP_TAG, &communicator);
    abi->Group_free(&group);
    abi->Group_free(&everyone);
    return communicator;
}

void node_form(struct node *node, const struct abi *abi, const struct board *board, int seat)
{
    const struct node_rank mine = {getpid(), board->seats[seat].world_rank, cpus_of_thread(0)};
    *node = (struct node){.abi = abi, .rank_count = board->seat_count, .ranks = ranks};
    if (node->rank_count == 1) {
        ranks[0] = mine;
        return;
    }
    node->communicator = create_communicator(abi, board);
    abi->Allgather(&mine, sizeof mine, abi->byte, ranks, sizeof mine, abi->byte,
                   node->communicator);
}

int node_leader(const struct node *node)
{
    int leader = 0;
    for (int r = 1; r < node->rank_count; r++) {
        int lower = cpus_first(&node->ranks[leader].binding) - cpus_first(&node->ranks[r].binding);
        if (lower > 0 || (lower == 0 && node->ranks[r].world_rank < node->ranks[leader].world_rank))
            leader = r;
    }
    return leader;
}

static bool anyone_died(const struct node *node)
{
    for (int r = 0; r < node->rank_count; r++)
        if (kill(node->ranks[r].pid, 0) < 0 && errno == ESRCH)
            return true;
    return false;
}

void node_disband(struct node *node)
{
    enum { EAGER_TESTS = 200, NAP_US = 100, NAPS_BETWEEN_ROLL_CALLS = 5000 };
    if (node->rank_count == 1)
        return;
    handle request = 0;
    int64_t status[8];
    int done = false;
    node->abi->Ibarrier(node->communicator, &request);

    /* A blocking barrier would spin, and burn the energy that we are here to save. */
    for (uint64_t tests = 1; node->abi->Test(&request, &done, status) == 0 && !done; tests++) {
        if (tests < EAGER_TESTS)
            sched_yield();
        else
            usleep(NAP_US);
        if (tests % NAPS_BETWEEN_ROLL_CALLS == 0 && anyone_died(node))
            return;
    }
    node->abi->Comm_free(&node->communicator);
}
