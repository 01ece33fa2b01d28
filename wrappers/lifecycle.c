/* The start and the end of MPI. Until the start, the library does nothing at all. */
#include "base/environment.h"
#include "board/check_in.h"
#include "helper.h"
#include "job_name.h"
#include "next.h"
#include "node.h"
#include "timing.h"

#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

/* Only one thread may start or end MPI, so none of this needs a lock. */
static enum { IDLE, STARTING, RUNNING, OVER } stage;
static pid_t process; /* which a forked child is not */
static struct check_in check_in;
static struct error trouble;
static struct abi abi;
static struct node node;
static struct launch launch;

static bool is_running()
{
    return stage == RUNNING && getpid() == process;
}

static void before_init()
{
    const char *policy = environment_get(environ, "PCAP_MPI_POLICY");
    const bool off = policy && strcasecmp(policy, "off") == 0;
    stage = off || job_name_is_ambiguous() ? OVER : STARTING;
    if (stage == STARTING)
        check_in_enter(&check_in, job_name_find(launch.job) ? launch.job : nullptr, &trouble);
}

static void withdraw()
{
    if (check_in.board) {
        check_in_arrive(&check_in, 0, 0);
        check_in_leave(&check_in);
    }
}

static int settle_on_board(int rank, int size)
{
    /* A launcher that does not suit the MPI makes every process a job of its own. */
    if (size == 1 && (!check_in.board || check_in.path.text[0])) {
        withdraw();
        check_in_enter(&check_in, nullptr, &trouble);
    }
    if (!check_in.board)
        return -1;
    /* On boards of their own, all the ranks of a node would lead it. */
    if (size > 1 && !check_in.path.text[0]) {
        withdraw();
        return error_set(&trouble, "the ranks cannot tell which job they belong to, as their "
                                   "launcher is unknown or outside their PID namespace");
    }
    if (check_in_arrive(&check_in, rank, size))
        return 0;
    error_set(&trouble, "%s", check_in_obstacle(&check_in));
    check_in_leave(&check_in);
    return -1;
}

static int never_copy([[maybe_unused]] handle from, [[maybe_unused]] int key, void *, void *,
                      void *, int *copied)
{
    *copied = false;
    return 0;
}

/* Under MPICH an open session puts this off until after MPI_Finalize. The others still wait for us.
 */
static int on_finalize([[maybe_unused]] handle self, [[maybe_unused]] int key, void *, void *)
{
    if (getpid() == process) {
        int cause = errno;
        node_disband(&node);
        helper_finish();
        errno = cause;
    }
    return 0;
}

/*
 * MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the oldest last. Ending from
 * there lets libraries that communicate in such callbacks finish before we wait for anyone.
 */
static void hook_finalize()
{
    int key;
    abi.Comm_create_keyval(never_copy, on_finalize, &key, nullptr);
    abi.Comm_set_attr(abi.self, key, nullptr);
}

static void lead()
{
    static struct node_rank ranks[MAX_NODE_RANKS];
    const struct board *board = launch.board = check_in.board;
    launch.rank_count = board->seat_count;
    launch.leader = node.leader;
    launch.ranks = ranks;
    launch.first_rank = launch.world_size;
    for (int r = 0; r < launch.rank_count; r++) {
        const struct member *member = &board->members[r];
        ranks[r] = (struct node_rank){member->pid, member->world_rank, board->seats[r].binding};
        if (member->world_rank < launch.first_rank)
            launch.first_rank = member->world_rank;
    }
    if (helper_start(&launch, &trouble) < 0)
        say("nothing is capped: %s", trouble.text);
}

static void after_init(bool succeeded)
{
    stage = OVER;
    enum abi_outcome outcome = succeeded ? abi_detect(&abi) : ABI_SERIAL_STUB;
    if (outcome != ABI_KNOWN) {
        if (outcome == ABI_UNKNOWN && check_in.seat == 0)
            say("nothing is capped: this MPI is neither Open MPI nor of the MPICH family");
        withdraw();
        return;
    }

    int rank;
    abi.Comm_rank(abi.world, &rank);
    abi.Comm_size(abi.world, &launch.world_size);
    if (settle_on_board(rank, launch.world_size) < 0) {
        if (rank == 0)
            say("nothing is capped: %s", trouble.text);
        return;
    }
    node_form(&node, &abi, check_in.board);
    hook_finalize();
    process = getpid();
    stage = RUNNING;
    /* The leader keeps the board's file open, since tools outside the job find it that way. */
    if (node.leader == check_in.seat)
        lead();
    else
        close(check_in.file);
    slots_open(&check_in.board->seats[check_in.seat]);
}

/* With another tool in the chain these calls nest. We act on the first entry and return. */
static int init(const char *symbol, int *argc, char ***argv, int required, int *provided)
{
    int (*next)(int *, char ***, int, int *) = next_target(symbol);
    int cause = errno;
    if (stage == IDLE)
        before_init();
    errno = cause;
    int result = next(argc, argv, required, provided);
    cause = errno;
    if (stage == STARTING)
        after_init(result == 0);
    errno = cause;
    return result;
}

static int finalize(const char *symbol)
{
    int (*next)() = next_target(symbol);
    /* Waiting for the other ranks here is time in MPI like any other, and lasts to the report. */
    timing_start(CALL_BLOCKS);
    int result = next();
    int cause = errno;
    if (is_running()) {
        stage = OVER;
        slots_close();
        helper_join();
    }
    errno = cause;
    return result;
}

#define START_AND_END(prefix)                                                                      \
    EXPORTED int prefix##Init(int *argc, char ***argv)                                             \
    {                                                                                              \
        return init(__func__, argc, argv, 0, nullptr);                                             \
    }                                                                                              \
    EXPORTED int prefix##Init_thread(int *argc, char ***argv, int required, int *provided)         \
    {                                                                                              \
        return init(__func__, argc, argv, required, provided);                                     \
    }                                                                                              \
    EXPORTED int prefix##Finalize()                                                                \
    {                                                                                              \
        return finalize(__func__);                                                                 \
    }

START_AND_END(MPI_)
START_AND_END(PMPI_)
