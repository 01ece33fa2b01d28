#include "board/check_in.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

enum verdict { UNDECIDED, TOGETHER, APART, WALLED_OFF };

/* Byte locks, which die with their holders: one guards the list, one shows that it is in use. */
enum { LIST_LOCK, PRESENCE_LOCK };

enum { ARRIVAL_PATIENCE_S = 10 };

static int lock(int file, int command, int byte, short type)
{
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};
    int result;
    do
        result = fcntl(file, command, &range);
    while (result < 0 && errno == EINTR);
    return result;
}

static bool is_deserted(int file)
{
    return lock(file, F_OFD_SETLK, PRESENCE_LOCK, F_WRLCK) == 0;
}

/* Touching shared memory that the system cannot back raises SIGBUS, so claim it first. */
static int reserve_seats(int file, int count)
{
    off_t size = (off_t)(offsetof(struct board, seats) + count * sizeof(struct seat));
    struct rlimit limit;
    if (count > MAX_NODE_RANKS)
        errno = EUSERS;
    else if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size > limit.rlim_cur)
        errno = EFBIG; /* Trying would raise SIGXFSZ. */
    else
        errno = posix_fallocate(file, 0, size);
    return errno ? -1 : 0;
}

/* Opens the board's file and locks its list. */
static int open_board(const char *path)
{
    for (;;) {
        int file =
            file_above_stdio(path[0] ? open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600)
                                     : memfd_create(BOARD_PREFIX, MFD_CLOEXEC));
        if (file < 0)
            return -1;
        struct stat status;
        errno = EPERM;
        if (fstat(file, &status) < 0 || status.st_uid != geteuid() ||
            lock(file, F_OFD_SETLKW, LIST_LOCK, F_WRLCK) < 0 || fstat(file, &status) < 0) {
            close(file);
            return -1;
        }
        if (!path[0] || status.st_nlink > 0)
            return file;
        close(file); /* Sealed or swept while we waited. */
    }
}

static int take_seat(struct check_in *check_in, struct board *board)
{
    const int file = check_in->file;
    if (is_deserted(file) && (ftruncate(file, 0) < 0 || reserve_seats(file, 0) < 0))
        return -1;
    if (lock(file, F_OFD_SETLK, PRESENCE_LOCK, F_RDLCK) < 0 ||
        reserve_seats(file, board->seat_count + 1) < 0)
        return -1;
    check_in->seat = board->seat_count++;
    return 0;
}

int check_in_enter(struct check_in *check_in, const char *job, struct error *error)
{
    struct utsname system;
    uname(&system);
    *check_in = (struct check_in){};
    if (job)
        check_in->path = path_format(BOARD_DIRECTORY "/" BOARD_PREFIX "%u-%s-%s", geteuid(),
                                     system.nodename, job);
    check_in->file = open_board(check_in->path.text);
    if (check_in->file < 0)
        return error_errno(error, "cannot share memory in " BOARD_DIRECTORY);

    struct board *board =
        mmap(nullptr, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, check_in->file, 0);
    if (board == MAP_FAILED || take_seat(check_in, board) < 0) {
        error_errno(error, "cannot share memory in " BOARD_DIRECTORY);
        if (is_deserted(check_in->file))
            unlink(check_in->path.text);
        if (board != MAP_FAILED)
            munmap(board, sizeof *board);
        close(check_in->file);
        return -1;
    }
    lock(check_in->file, F_OFD_SETLK, LIST_LOCK, F_UNLCK);
    check_in->board = board;
    return 0;
}

static void seal(struct check_in *check_in)
{
    lock(check_in->file, F_OFD_SETLKW, LIST_LOCK, F_WRLCK);
    if (!check_in->board->sealed) {
        check_in->board->sealed = true;
        check_in->board->sealed_at = ticks_now();
        unlink(check_in->path.text);
    }
    lock(check_in->file, F_OFD_SETLK, LIST_LOCK, F_UNLCK);
}

static bool are_one_world(const struct board *board)
{
    for (int i = 0; i < board->seat_count; i++) {
        const struct member *member = &board->members[i];
        if (member->world_size != board->members[0].world_size ||
            member->world_rank >= member->world_size)
            return false;
        for (int j = 0; j < i; j++)
            if (board->members[j].world_rank == member->world_rank)
                return false;
    }
    return true;
}

/* 0 without /proc. */
static uint64_t own_pid_namespace()
{
    struct stat status;
    return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

/* Ranks are followed by their process ids, which in another namespace are other processes'. */
static enum verdict judge(const struct board *board)
{
    if (!are_one_world(board))
        return APART;
    for (int i = 1; i < board->seat_count; i++)
        if (board->members[i].pid_namespace != board->members[0].pid_namespace)
            return WALLED_OFF;
    return TOGETHER;
}

/* The first verdict stands. */
static void pronounce(struct board *board, enum verdict verdict)
{
    uint32_t undecided = UNDECIDED;
    if (atomic_compare_exchange_strong(&board->verdict, &undecided, verdict))
        syscall(SYS_futex, &board->verdict, FUTEX_WAKE, INT32_MAX, nullptr, nullptr, 0);
}

static enum verdict await_verdict(struct board *board)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += ARRIVAL_PATIENCE_S;
    while (board->verdict == UNDECIDED) {
        long woken = syscall(SYS_futex, &board->verdict, FUTEX_WAIT_BITSET, UNDECIDED, &deadline,
                             nullptr, FUTEX_BITSET_MATCH_ANY);
        if (woken < 0 && errno != EINTR)
            pronounce(board, APART);
    }
    return board->verdict;
}

bool check_in_arrive(struct check_in *check_in, int world_rank, int world_size)
{
    struct board *board = check_in->board;
    seal(check_in);
    const struct cpus binding = board->seats[check_in->seat].binding = cpus_of_thread(0);
    board->members[check_in->seat] = (struct member){getpid(), world_rank, world_size,
                                                     cpus_first(&binding), own_pid_namespace()};
    if (world_size == 0)
        pronounce(board, APART);
    else if (++board->arrivals == board->seat_count)
        pronounce(board, judge(board));
    return await_verdict(board) == TOGETHER;
}

const char *check_in_obstacle(const struct check_in *check_in)
{
    return check_in->board->verdict == WALLED_OFF
               ? "the ranks on this node are in separate PID namespaces"
               : "the ranks on this node did not all come out of MPI_Init together";
}

void check_in_leave(struct check_in *check_in)
{
    munmap(check_in->board, sizeof *check_in->board);
    close(check_in->file);
    check_in->board = nullptr;
}

void check_in_sweep()
{
    glob_t boards;
    file_list(BOARD_DIRECTORY, path_format(BOARD_PREFIX "%u-*", geteuid()).text, &boards);
    for (size_t i = 0; i < boards.gl_pathc; i++) {
        int file = file_open(boards.gl_pathv[i], O_RDWR | O_NOFOLLOW | O_NONBLOCK);
        if (file < 0)
            continue;
        struct stat status;
        if (lock(file, F_OFD_SETLK, LIST_LOCK, F_WRLCK) == 0 && is_deserted(file) &&
            fstat(file, &status) == 0 && status.st_nlink > 0)
            unlink(boards.gl_pathv[i]);
        close(file);
    }
    globfree(&boards);
}
