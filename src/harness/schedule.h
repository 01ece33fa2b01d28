/*
 * The order of the runs. A round runs one application under every variant, back to back, so that a
 * slow drift of the machine cancels within it. Rounds and the variants in each are shuffled.
 */
#pragma once

#include "report/json.h"

struct slot {
    int application, variant, repeat; /* from 0 */
};

struct schedule {
    int application_count, variant_count, repeats;
    int count;
    struct slot *slots; /* to be freed with free(); null if memory ran out */
};

/* More repeats only add to the end of the order. */
struct schedule schedule_create(const json_t *plan);

/* Numbers the slots from 0 to count - 1, whatever their order. */
int schedule_index(const struct schedule *schedule, struct slot slot);
