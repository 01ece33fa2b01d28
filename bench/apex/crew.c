#include "crew.h"

#include "base/bytes.h"
#include "base/companion.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

[[noreturn]] static void work(int connection, int cpu, size_t words, uint64_t seed)
{
    struct cpus home = {};
    cpus_add(&home, cpu);
    double *memory = cpus_bind(&home) == 0 ? bytes_allocate(words * sizeof *memory) : nullptr;
    if (!memory)
        _exit(EXIT_FAILURE);
    for (size_t i = 0; i < words; i++)
        memory[i] = 1;
    companion_send(connection, "", 1);

    struct random random = {seed + cpu};
    struct pattern pattern;
    while (companion_receive(connection, &pattern, sizeof pattern, INFINITY) == 0)
        pattern_follow(&pattern, memory, &random, connection);
    _exit(EXIT_SUCCESS);
}

static int hire(struct crew *crew, const struct topology *topology, int cpu, size_t words,
                uint64_t seed, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot start a process for CPU %d", cpu);
    const pid_t pid = fork();
    crew->connections[crew->count] = ends[0];
    if (pid == 0) {
        for (int i = 0; i <= crew->count; i++)
            close(crew->connections[i]);
        work(ends[1], cpu, words, seed);
    }
    if (pid < 0)
        return error_errno(error, "cannot start a process for CPU %d", cpu);
    close(ends[1]);
    struct cpus home = {};
    cpus_add(&home, cpu);
    crew->members[crew->count++] = (struct sampled_rank){pid, topology_sockets_of(topology, &home)};
    return 0;
}

/* The first allowed CPU of each core. */
static struct cpus usable_cores(const struct topology *topology)
{
    const struct cpus allowed = cpus_of_thread(0);
    struct cpus usable = {}, cores = {};
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
        const int core = topology->core_of[cpu];
        if (cpus_has(&allowed, cpu) && core >= 0 && !cpus_has(&cores, core)) {
            cpus_add(&cores, core);
            cpus_add(&usable, cpu);
        }
    }
    return usable;
}

/* Its file stays open, for the node to find. */
static int open_board(struct crew *crew, struct error *error)
{
    const int file = memfd_create(BOARD_PREFIX "apex", MFD_CLOEXEC);
    if (file < 0 || ftruncate(file, sizeof *crew->board) < 0 ||
        (crew->board = mmap(nullptr, sizeof *crew->board, PROT_READ | PROT_WRITE, MAP_SHARED, file,
                            0)) == MAP_FAILED)
        return error_errno(error, "cannot make a board");
    crew->board->seat_count = crew->count;
    for (int i = 0; i < crew->count; i++)
        crew->board->seats[i].slots_used = 1;
    return 0;
}

int crew_start(struct crew *crew, const struct topology *topology, size_t words, uint64_t seed,
               struct error *error)
{
    const struct cpus usable = usable_cores(topology);
    const double wanted = (double)cpus_count(&usable) * (double)(words * sizeof(double));
    if (wanted > 0.5 * (double)get_phys_pages() * getpagesize())
        return error_set(error, "%d cores would take %.1f GB, over half the memory; lower --memory",
                         cpus_count(&usable), wanted / 1e9);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (cpus_has(&usable, cpu) && hire(crew, topology, cpu, words, seed, error) < 0)
            return -1;
    char ready;
    for (int i = 0; i < crew->count; i++)
        if (companion_receive(crew->connections[i], &ready, sizeof ready, INFINITY) < 0)
            return error_set(error, "a process could not get its memory; lower --memory");
    return open_board(crew, error);
}

int crew_follow(const struct crew *crew, const struct pattern *pattern, struct error *error)
{
    for (int i = 0; i < crew->count; i++) {
        if (companion_send(crew->connections[i], pattern, sizeof *pattern) < 0)
            return error_errno(error, "process %d has stopped working", crew->members[i].pid);
        crew->board->seats[i].slots[0].inside = pattern->waits;
    }
    return 0;
}

void crew_stop(struct crew *crew)
{
    for (int i = 0; i < crew->count; i++)
        close(crew->connections[i]);
    for (int i = 0; i < crew->count; i++)
        waitpid(crew->members[i].pid, nullptr, 0);
}
