/* Turns the board's running counts into what each rank did between two looks. */
#pragma once

#include "board/board.h"

struct activity {
    double mpi_share; /* of the time; the mean of those threads that used MPI */
    uint64_t calls[CALL_CLASS_COUNT];
    uint64_t marks;
    /* Since the last blocking or posting call returned, and the last mark; 1 is the whole look. */
    double call_age, mark_age;
    bool paused;
};

struct board_reader;

struct board_reader *board_reader_create(const struct board *board);
void board_reader_destroy(struct board_reader *reader);

/* One activity for each seat, since the last look or the sealing; valid until the next look. */
const struct activity *board_reader_look(struct board_reader *reader);

/* Has every thread time its next calls, in case they have turned from frequent to rare. */
void board_prompt_timing(struct board *board);
