#include "campaign/perfctr_group.h"

#include <math.h>
#include <string.h>

#define AMD(family, model) {"", "AuthenticAMD", family, model}
#define INTEL(model) {"", "GenuineIntel", 6, model}

/* LIKWID names the generation, and event files go by CPUID. Any model of it will do. */
static const struct {
    const char *word;
    struct processor processor;
} generations[] = {
    {"Zen2", AMD(23, 49)},      {"Zen3", AMD(25, 1)},      {"Zen4", AMD(25, 17)},
    {"Zen5", AMD(26, 2)},       {"Skylake SP", INTEL(85)}, {"Cascadelake SP", INTEL(85)},
    {"Icelake SP", INTEL(106)}, {"Sapphire", INTEL(143)},
};

int perfctr_load_events(struct events *events, const char *cpu_type, struct error *error)
{
    error_set(error, "the CPU type '%.80s' is none of", cpu_type);
    for (int g = 0; g < COUNT_OF(generations); g++) {
        if (strcasestr(cpu_type, generations[g].word))
            return events_load(events, "likwid", &generations[g].processor, "", error);
        error_set(error, "%s%s %s", error->text, g ? "," : "", generations[g].word);
    }
    return -1;
}

/* A spelling is EVENT:REGISTER, or EVENT alone. */
static bool same_event(const char *a, const char *b)
{
    const size_t length = strcspn(a, ":");
    return length > 0 && length == strcspn(b, ":") && strncmp(a, b, length) == 0;
}

/* An event that each memory channel counts is summed; any other is the same on every register. */
static double count_of(const struct perfctr_group *group, const char *spelling, bool by_channel,
                       int socket)
{
    double count = 0;
    int found = 0;
    for (int e = 0; e < group->count && (by_channel || !found); e++) {
        if (same_event(spelling, group->events[e].name)) {
            count += group->events[e].counts[socket];
            found++;
        }
    }
    return found ? count : NAN;
}

static double term_count(const struct perfctr_group *group, const struct event_set *set, int index,
                         int socket)
{
    const struct term *term = &set->terms[index];
    bool repeated = false;
    for (const struct term *earlier = set->terms; earlier < term; earlier++)
        repeated |= earlier->counter == term->counter &&
                    same_event(earlier->spellings[0], term->spellings[0]);
    if (repeated || term->weight == 0)
        return 0;
    double count = NAN;
    for (int i = 0; i < MAX_SPELLINGS && isnan(count); i++)
        count = count_of(group, term->spellings[i], term->optional, socket);
    return count;
}

struct sample perfctr_group_sample(const struct perfctr_group *group, const struct events *events,
                                   int socket)
{
    struct sample_mean mean = {};
    for (const struct event_set *set = events->sets; set < events->sets + events->set_count;
         set++) {
        double rates[MAX_SET_TERMS];
        struct sample sample = sample_missing();
        for (int t = 0; t < set->term_count; t++)
            rates[t] = term_count(group, set, t, socket) / group->seconds;
        event_set_sum(set, rates, sample.counters);
        sample_mean_add(&mean, &sample, 1);
    }
    struct sample sample = sample_mean_get(&mean);
    sample.power_w = fmax(count_of(group, "RAPL_PKG_ENERGY", false, socket),
                          count_of(group, "PWR_PKG_ENERGY", false, socket)) /
                     group->seconds;
    return sample;
}
