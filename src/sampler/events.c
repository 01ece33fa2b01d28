#include "sampler/events.h"

#include <string.h>

void event_set_reject(struct event_set *set, int term)
{
    struct term *rejected = &set->terms[term];
    memmove(rejected->spellings, rejected->spellings + 1,
            sizeof rejected->spellings - EVENT_NAME_SIZE);
    rejected->spellings[MAX_SPELLINGS - 1][0] = '\0';
    if (rejected->spellings[0][0])
        return;

    enum counter lost = rejected->optional ? COUNTER_COUNT : rejected->counter;
    int kept = 0;
    for (int i = 0; i < set->term_count; i++)
        if (i != term && set->terms[i].counter != lost)
            set->terms[kept++] = set->terms[i];
    set->term_count = kept;
}

void events_remove_empty_sets(struct events *events)
{
    int kept = 0;
    for (int i = 0; i < events->set_count; i++)
        if (events->sets[i].term_count > 0)
            memmove(&events->sets[kept++], &events->sets[i], sizeof events->sets[i]);
    events->set_count = kept;
}

void events_remove_extra_sets(struct events *events)
{
    for (struct event_set *set = events->sets; set < events->sets + events->set_count; set++)
        for (int i = 0; i < set->term_count; i++)
            if ((int)set->terms[i].counter >= FIRST_EXTRA_COUNTER)
                set->term_count = 0;
    events_remove_empty_sets(events);
}

void event_set_sum(const struct event_set *set, const double values[],
                   double counters[COUNTER_COUNT])
{
    for (int i = 0; i < set->term_count; i++)
        counters[set->terms[i].counter] = 0;
    for (int i = 0; i < set->term_count; i++)
        counters[set->terms[i].counter] += set->terms[i].weight * values[i];
}
