/*
 * fake_hsmp DIRECTORY: mounts a directory whose file `hsmp` answers the driver's ioctl for two
 * sockets. Its other files are the numbers below, which tests read and write as text.
 * It takes its layout of a message from the kernel's header, not from the product.
 */
#define FUSE_USE_VERSION 35

#include <asm/amd_hsmp.h>
#include <errno.h>
#include <fuse.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

// clang-format off
enum {
    LIMIT, LIMIT_1,   /* in milliwatts; the maximum is higher than these */
    DEMAND, DEMAND_1, /* a socket draws this or its limit, whichever is less */
    FLOOR,            /* lower limits are lifted to this */
    SOCKETS,
    FAULT_MESSAGE, FAULT_ERRNO, FAULT_COUNT, /* so many of these messages fail next */
    SETS, LOWEST_SET, HIGHEST_SET,
    POWER_FLOOR,      /* no limit brings the power below this */
    IDLE,             /* if set, the demand of a socket on which no calibration load runs */
    SWAPPED,          /* whether socket 0 has the odd CPUs rather than the even ones */
    LAG,              /* milliseconds until the power follows a new limit */
    LATENCY,          /* microseconds that a message takes */
    STUCK,            /* takes writes and stays 0, like a RAPL limit that cannot be enabled */
    ENERGY, /* in microjoules, for root alone; it counts at the first demand */
    NUMBER_COUNT
};
static const char *const names[NUMBER_COUNT] = {
    "limit0", "limit1", "demand0", "demand1", "floor", "sockets",
    "fault_message", "fault_errno", "fault_count", "sets", "lowest_set", "highest_set",
    "power_floor", "idle", "swapped", "lag", "latency", "stuck", "energy",
};
// clang-format on
static long numbers[NUMBER_COUNT] = {200000, 200000,        190000,
                                     190000, [SOCKETS] = 2, [LOWEST_SET] = 999999};
static constexpr long maximum = 240000;

static long now_ms()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static long *number_at(const char *path)
{
    for (int i = 0; i < NUMBER_COUNT; i++)
        if (strcmp(path + 1, names[i]) == 0)
            return &numbers[i];
    return nullptr;
}

static int get_attributes(const char *path, struct stat *status, struct fuse_file_info *)
{
    *status = (struct stat){.st_mode = S_IFREG | 0644, .st_nlink = 1, .st_uid = getuid()};
    if (strcmp(path, "/") == 0)
        status->st_mode = S_IFDIR | 0755;
    else if (strcmp(path, "/hsmp") != 0 && !number_at(path))
        return -ENOENT;
    else if (number_at(path) == &numbers[ENERGY])
        status->st_mode = S_IFREG | 0400;
    return 0;
}

static int open_file(const char *, struct fuse_file_info *file)
{
    file->fh = file->flags & O_ACCMODE;
    file->direct_io = 1;
    return 0;
}

static int truncate_file(const char *, [[maybe_unused]] off_t size, struct fuse_file_info *)
{
    return 0;
}

static int read_file(const char *path, char *text, size_t size, off_t offset,
                     struct fuse_file_info *)
{
    if (!number_at(path))
        return -EINVAL;
    if (offset == 0)
        numbers[ENERGY] = numbers[DEMAND] * now_ms();
    char whole[32];
    int left = snprintf(whole, sizeof whole, "%ld\n", *number_at(path)) - (int)offset;
    int length = MAX(0, MIN(left, (int)size));
    if (length > 0)
        memcpy(text, whole + offset, length);
    return length;
}

static int write_file(const char *path, const char *text, size_t size,
                      [[maybe_unused]] off_t offset, struct fuse_file_info *)
{
    char digits[32] = "";
    if (!number_at(path) || size >= sizeof digits)
        return -EINVAL;
    if (number_at(path) != &numbers[STUCK])
        *number_at(path) = strtol(memcpy(digits, text, size), nullptr, 10);
    return (int)size;
}

static bool is_load_on(const char *comm_path, int socket)
{
    char name[32] = "";
    FILE *comm = fopen(comm_path, "r");
    if (!comm)
        return false;
    bool is_load = fgets(name, sizeof name, comm) && strcmp(name, "pcap-mpi-load\n") == 0;
    fclose(comm);
    cpu_set_t cpus;
    int thread;
    return is_load && sscanf(comm_path, "/proc/%*d/task/%d", &thread) == 1 &&
           sched_getaffinity(thread, sizeof cpus, &cpus) == 0 &&
           CPU_ISSET(socket ^ numbers[SWAPPED], &cpus);
}

/* Only the caller's own threads count, since the machine may be busy with anything. */
static bool is_loaded(int socket)
{
    char pattern[64];
    glob_t threads = {};
    bool loaded = false;
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/comm", fuse_get_context()->pid);
    glob(pattern, 0, nullptr, &threads);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        loaded |= is_load_on(threads.gl_pathv[i], socket);
    globfree(&threads);
    return loaded;
}

static struct {
    long limit, until_ms;
} lingering[2];

static long power_of(int socket)
{
    long limit =
        now_ms() < lingering[socket].until_ms ? lingering[socket].limit : numbers[LIMIT + socket];
    long demand = numbers[IDLE] && !is_loaded(socket) ? numbers[IDLE] : numbers[DEMAND + socket];
    return MIN(MAX(limit, numbers[POWER_FLOOR]), demand);
}

static int answer(struct hsmp_message *message)
{
    const int socket = message->sock_ind % 2;
    long *limit = &numbers[LIMIT + socket];
    if (numbers[LATENCY])
        usleep(numbers[LATENCY]);
    switch (message->msg_id) {
    case HSMP_TEST:
        message->args[0]++;
        return 0;
    case HSMP_GET_SOCKET_POWER:
        message->args[0] = power_of(socket);
        return 0;
    case HSMP_GET_SOCKET_POWER_LIMIT:
        message->args[0] = *limit;
        return 0;
    case HSMP_GET_SOCKET_POWER_LIMIT_MAX:
        message->args[0] = maximum;
        return 0;
    case HSMP_SET_SOCKET_POWER_LIMIT:
        numbers[SETS]++;
        lingering[socket].limit = *limit;
        lingering[socket].until_ms = now_ms() + numbers[LAG];
        numbers[LOWEST_SET] = MIN(numbers[LOWEST_SET], message->args[0]);
        numbers[HIGHEST_SET] = MAX(numbers[HIGHEST_SET], message->args[0]);
        *limit = MAX(numbers[FLOOR], MIN(maximum, message->args[0]));
        return 0;
    default:
        return -ENOMSG;
    }
}

static int control(const char *path, unsigned int command, void *, struct fuse_file_info *file,
                   [[maybe_unused]] unsigned int flags, void *data)
{
    struct hsmp_message *message = data;
    if (strcmp(path, "/hsmp") != 0 || command != (unsigned int)HSMP_IOCTL_CMD)
        return -ENOTTY;
    if (message->msg_id < HSMP_TEST || message->msg_id >= HSMP_MSG_ID_MAX)
        return -ENOMSG;
    const struct hsmp_msg_desc *expected = &hsmp_msg_desc_table[message->msg_id];
    if (file->fh == (expected->type == HSMP_SET ? O_RDONLY : O_WRONLY))
        return -EPERM;
    if (message->num_args != expected->num_args || message->response_sz != expected->response_sz)
        return -EINVAL;
    if (message->sock_ind >= numbers[SOCKETS])
        return -ENODEV;
    if (message->msg_id != numbers[FAULT_MESSAGE] || numbers[FAULT_COUNT] <= 0)
        return answer(message);
    numbers[FAULT_COUNT]--;
    if (numbers[FAULT_ERRNO] == ETIMEDOUT)
        answer(message); /* Silent firmware may have acted all the same. */
    return -(int)numbers[FAULT_ERRNO];
}

int main(int argc, char **argv)
{
    static const struct fuse_operations operations = {
        .getattr = get_attributes,
        .open = open_file,
        .truncate = truncate_file,
        .read = read_file,
        .write = write_file,
        .ioctl = control,
    };
    if (argc != 2)
        return 2;
    char *options[] = {argv[0], "-s", "-o",
                       geteuid() == 0 ? "default_permissions,allow_other" : "default_permissions",
                       argv[1]};
    return fuse_main(5, options, &operations, nullptr);
}
