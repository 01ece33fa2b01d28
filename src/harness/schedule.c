#include "harness/schedule.h"

#include "base/random.h"
#include "harness/plan.h"

#include <stdlib.h>

static void shuffle(int *order, int count, struct random *random)
{
    for (int i = 0; i < count; i++) {
        const int place = (int)random_below(random, i + 1);
        order[i] = order[place];
        order[place] = i;
    }
}

struct schedule schedule_create(const json_t *plan)
{
    struct schedule schedule = {
        .application_count = (int)json_array_size(json_object_get(plan, "applications")),
        .variant_count = (int)json_array_size(json_object_get(plan, "variants")),
        .repeats = (int)json_measurement(plan, "repeats")};
    schedule.count = schedule.application_count * schedule.variant_count * schedule.repeats;
    struct slot *next = schedule.slots = calloc(schedule.count, sizeof *next);
    struct random random = {(uint64_t)json_measurement(plan, "seed")};
    int applications[MAX_APPLICATIONS] = {}, variants[MAX_VARIANTS] = {};
    for (int repeat = 0; next && repeat < schedule.repeats; repeat++) {
        shuffle(applications, schedule.application_count, &random);
        for (int a = 0; a < schedule.application_count; a++) {
            shuffle(variants, schedule.variant_count, &random);
            for (int v = 0; v < schedule.variant_count; v++)
                *next++ = (struct slot){applications[a], variants[v], repeat};
        }
    }
    return schedule;
}

int schedule_index(const struct schedule *schedule, struct slot slot)
{
    return (slot.application * schedule->variant_count + slot.variant) * schedule->repeats +
           slot.repeat;
}
