#include "board/reader.h"

#include <stdlib.h>
#include <sys/param.h>

struct glimpse {
    uint64_t calls[CALL_CLASS_COUNT];
    uint64_t marks;
    uint64_t mpi_ticks;
    bool inside;
};

struct board_reader {
    const struct board *board;
    uint64_t looked_at;
    struct activity *activities;
    struct glimpse *glimpses; /* by slot, then seat, so that unused slots cost no memory */
};

struct board_reader *board_reader_create(const struct board *board)
{
    struct board_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return nullptr;
    *reader = (struct board_reader){
        .board = board,
        .looked_at = board->sealed_at,
        .activities = calloc(board->seat_count, sizeof *reader->activities),
        .glimpses = calloc((size_t)SEAT_SLOTS * board->seat_count, sizeof *reader->glimpses),
    };
    if (reader->activities && reader->glimpses)
        return reader;
    board_reader_destroy(reader);
    return nullptr;
}

void board_reader_destroy(struct board_reader *reader)
{
    if (!reader)
        return;
    free(reader->activities);
    free(reader->glimpses);
    free(reader);
}

/* Adds one thread's counts to `activity`. Returns its share of time in MPI, or -1 if it used none.
 */
static double look_at_slot(const struct slot *slot, struct glimpse *last, uint64_t now,
                           double window, struct activity *activity)
{
    struct glimpse seen = {
        .marks = SLOT_GET(slot->marks),
        .mpi_ticks = stopwatch_read(SLOT_GET(slot->stopwatch), now),
        .inside = SLOT_GET(slot->inside),
    };
    uint64_t new_calls = 0;
    for (int kind = 0; kind < CALL_CLASS_COUNT; kind++) {
        seen.calls[kind] = SLOT_GET(slot->calls[kind]);
        activity->calls[kind] += seen.calls[kind] - last->calls[kind];
        new_calls += seen.calls[kind] - last->calls[kind];
    }
    activity->marks += seen.marks - last->marks;

    /* The stopwatch counts modulo 2^63, and may step back a little when a call has just begun. */
    double share = (double)(int64_t)((seen.mpi_ticks - last->mpi_ticks) << 1) / 2 / window;
    share = share < 0 ? 0 : share > 1 ? 1 : share;
    if (!new_calls && !last->inside && !seen.inside)
        share = -1;
    else if (!new_calls && last->inside && seen.inside)
        share = 1; /* One long call, which need not be a timed one. */
    *last = seen;
    return share;
}

const struct activity *board_reader_look(struct board_reader *reader)
{
    const struct board *board = reader->board;
    const uint64_t now = ticks_now();
    const double window = now > reader->looked_at ? (double)(now - reader->looked_at) : 1;
    reader->looked_at = now;

    for (int s = 0; s < board->seat_count; s++) {
        const struct seat *seat = &board->seats[s];
        struct activity *activity = &reader->activities[s];
        *activity = (struct activity){.paused = seat->paused};
        uint64_t left_at = board->sealed_at, marked_at = board->sealed_at;
        int threads = 0;
        for (int t = 0; t < seat->slots_used && t < SEAT_SLOTS; t++) {
            struct glimpse *last = &reader->glimpses[t * board->seat_count + s];
            double share = look_at_slot(&seat->slots[t], last, now, window, activity);
            if (share >= 0)
                activity->mpi_share += (share - activity->mpi_share) / ++threads;
            left_at = MAX(left_at, SLOT_GET(seat->slots[t].left_at));
            marked_at = MAX(marked_at, SLOT_GET(seat->slots[t].marked_at));
        }
        activity->call_age = (double)(now - MIN(now, left_at)) / window;
        activity->mark_age = (double)(now - MIN(now, marked_at)) / window;
    }
    return reader->activities;
}

void board_prompt_timing(struct board *board)
{
    for (int s = 0; s < board->seat_count; s++) {
        struct seat *seat = &board->seats[s];
        for (int t = 0; t < seat->slots_used && t < SEAT_SLOTS; t++)
            for (int kind = 0; kind < CALL_CLASS_COUNT; kind++)
                if (SLOT_GET(seat->slots[t].countdown[kind]) > 1)
                    SLOT_SET(seat->slots[t].countdown[kind], 0);
    }
}
