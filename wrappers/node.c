#include "node.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

enum { GROUP_TAG = 0x7063 };

static handle create_communicator(const struct abi *abi, const struct board *board)
{
    static int members[MAX_NODE_RANKS];
    for (int seat = 0; seat < board->seat_count; seat++)
        members[seat] = board->members[seat].world_rank;
    handle everyone = 0, group = 0, communicator = 0;
    abi->Comm_group(abi->world, &everyone);
    abi->Group_incl(everyone, board->seat_count, members, &group);
    abi->Comm_create_group(abi->world, group, GROUP_TAG, &communicator);
    abi->Group_free(&group);
    abi->Group_free(&everyone);
    return communicator;
}

static int choose_leader(const struct board *board)
{
    const struct member *members = board->members;
    int leader = 0;
    for (int seat = 1; seat < board->seat_count; seat++) {
        int lower = members[leader].first_cpu - members[seat].first_cpu;
        if (lower > 0 || (lower == 0 && members[seat].world_rank < members[leader].world_rank))
            leader = seat;
    }
    return leader;
}

void node_form(struct node *node, const struct abi *abi, const struct board *board)
{
    *node = (struct node){.abi = abi, .board = board, .leader = choose_leader(board)};
    if (board->seat_count > 1)
        node->communicator = create_communicator(abi, board);
}

static bool anyone_died(const struct board *board)
{
    for (int seat = 0; seat < board->seat_count; seat++)
        if (kill(board->members[seat].pid, 0) < 0 && errno == ESRCH)
            return true;
    return false;
}

void node_disband(struct node *node)
{
    enum { EAGER_TESTS = 50, LONGEST_NAP_US = 2000, NAPS_BETWEEN_ROLL_CALLS = 250 };
    if (node->board->seat_count == 1)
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
            usleep(MIN(50 * (tests - EAGER_TESTS), LONGEST_NAP_US));
        if (tests % NAPS_BETWEEN_ROLL_CALLS == 0 && anyone_died(node->board))
            return;
    }
    node->abi->Comm_free(&node->communicator);
}
