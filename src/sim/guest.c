#include "sim/guest.h"

#include "base/companion.h"
#include "sampler/protocol.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int guest_listen(const char *sysroot, struct error *error)
{
    struct path directory = path_parent(path_format("%s" SAMPLER_SERVICE, sysroot).text);
    if (file_make_directories(directory.text, error) < 0)
        return -1;
    /* By way of a descriptor, since a socket's address is short and $TMPDIR need not be. */
    int place = open(directory.text, O_PATH | O_CLOEXEC);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d%s", place,
             strrchr(SAMPLER_SERVICE, '/'));
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, 16) < 0) {
        error_errno(error, "cannot listen in %s", directory.text);
        close(listener);
        listener = -1;
    }
    close(place);
    return listener;
}

/* Real counters see a rank spin; we must learn it from the board that its leader holds open. */
static const struct board *find_board(int connection)
{
    struct ucred leader;
    socklen_t size = sizeof leader;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &leader, &size) < 0)
        return nullptr;
    glob_t files;
    void *board = MAP_FAILED;
    file_list(path_format("/proc/%d/fd", leader.pid).text, "*", &files);
    for (size_t i = 0; i < files.gl_pathc && board == MAP_FAILED; i++) {
        struct path target = {};
        if (readlink(files.gl_pathv[i], target.text, sizeof target.text - 1) < 0 ||
            !strstr(target.text, BOARD_PREFIX))
            continue;
        int file = open(files.gl_pathv[i], O_RDONLY | O_CLOEXEC);
        board = mmap(nullptr, sizeof(struct board), PROT_READ, MAP_SHARED, file, 0);
        close(file);
    }
    globfree(&files);
    return board == MAP_FAILED ? nullptr : board;
}

static bool welcome(struct guest *guest)
{
    static struct sampler_start start;
    if (companion_receive(guest->connection, &start, sizeof start, 0) < 0 ||
        start.protocol != SAMPLER_PROTOCOL || start.rank_count < 1 ||
        start.rank_count > MAX_NODE_RANKS)
        return false;
    guest->ranks = calloc(start.rank_count, sizeof *guest->ranks);
    if (!guest->ranks)
        return false;
    guest->rank_count = start.rank_count;
    guest->event_set_count = CHIP_EXTRA_SET + start.extra_sets;
    for (int r = 0; r < start.rank_count; r++) {
        if (start.ranks[r].pid <= 1)
            return false;
        guest->ranks[r] =
            (struct rank){start.ranks[r].pid, start.ranks[r].sockets, {1, 0}, .busy = 1};
    }
    guest->board = find_board(guest->connection);
    if (guest->board && guest->board->seat_count == guest->rank_count)
        guest->reader = board_reader_create(guest->board);

    struct sampler_ready ready = {.source = "simulated"};
    if (start.source == COUNTERS_NONE)
        ready = (struct sampler_ready){.failure = {"PCAP_MPI_COUNTERS is none"}};
    return companion_send(guest->connection, &ready, sizeof ready) == 0;
}

static bool answer_read(struct guest *guest, const struct counts *counts, struct random *random)
{
    struct sampler_read request;
    if (companion_receive(guest->connection, &request, sizeof request, 0) < 0)
        return false;
    const struct counts *before = &guest->counts_at_last_read;
    struct sampler_reading reading = {.sequence = request.sequence};
    for (int chip = 0; chip < CHIP_COUNT; chip++) {
        for (int c = 0; c < COUNTER_COUNT; c++)
            reading.rates[chip][c] = (counts->events[chip][c] - before->events[chip][c]) /
                                     (counts->seconds - before->seconds);
        chip_measure(reading.rates[chip], guest->event_set, random);
    }
    guest->event_set = (guest->event_set + 1) % guest->event_set_count;
    return companion_send(guest->connection, &reading, sizeof reading) == 0;
}

bool guest_serve(struct guest *guest, const struct counts *counts, struct random *random)
{
    bool stays = guest->rank_count ? answer_read(guest, counts, random) : welcome(guest);
    guest->counts_at_last_read = *counts;
    return stays;
}

void guest_look(struct guest *guest)
{
    const struct activity *activities = guest->reader ? board_reader_look(guest->reader) : nullptr;
    for (int r = 0; activities && r < guest->rank_count; r++)
        guest->ranks[r].mpi_share = activities[r].mpi_share;
}

void guest_close(struct guest *guest)
{
    close(guest->connection);
    board_reader_destroy(guest->reader);
    if (guest->board)
        munmap((void *)guest->board, sizeof *guest->board);
    free(guest->ranks);
}
