/* Reads event files, and picks the one for a processor. */
#include "sampler/events.h"

#include "base/installation.h"

#include <glob.h>
#include <ini.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum fit { FITS_NOT, FITS_ANY_PROCESSOR, FITS_BY_NAME };

struct parsing {
    const char *source;
    const struct processor *processor;
    enum fit fit;
    struct events events;
    struct error fault; /* the first */
};

static int parse_processor(struct parsing *parsing, const char *name, const char *value,
                           struct error *error)
{
    const struct processor *processor = parsing->processor;
    bool family = strcmp(name, "family") == 0;
    bool matches;
    struct cpus numbers;
    if (strcmp(name, "vendor") == 0)
        matches = strcmp(value, processor->vendor) == 0;
    else if (!family && strcmp(name, "models") != 0)
        return error_set(error, "%s is not one of vendor, family, models", name);
    else if (cpus_parse(value, &numbers) < 0)
        return error_set(error, "%s is not a list of decimal numbers such as 0-15,32", value);
    else
        matches = cpus_has(&numbers, family ? processor->family : processor->model);
    if (parsing->fit != FITS_NOT)
        parsing->fit = matches ? FITS_BY_NAME : FITS_NOT;
    return 0;
}

/* [WEIGHT *] EVENT [or EVENT]... [if present] */
static int parse_term(const char *name, const char *value, struct term *term, struct error *error)
{
    *term = (struct term){.weight = 1};
    while (strcmp(name, counter_names[term->counter]) != 0)
        if (++term->counter == COUNTER_COUNT)
            return error_set(error, "%s is not a counter", name);

    const char *star = strchr(value, '*');
    if (star) {
        char *end;
        term->weight = strtod(value, &end);
        if (end == value || end + strspn(end, " \t") != star || !isfinite(term->weight) ||
            term->weight < 0)
            return error_set(error, "the weight before * is not a number of 0 or more");
        value = star + 1;
    }
    for (int i = 0; i < MAX_SPELLINGS; i++) {
        value += strspn(value, " \t");
        int length = (int)strcspn(value, " \t,");
        if (length >= EVENT_NAME_SIZE || !memchr(value, ':', length))
            break;
        memcpy(term->spellings[i], value, length);
        value += length + strspn(value + length, " \t");
        term->optional = strcmp(value, "if present") == 0;
        if (!*value || term->optional)
            return 0;
        if (strncmp(value, "or ", strlen("or ")) != 0)
            break;
        value += strlen("or ");
    }
    return error_set(error,
                     "expected [WEIGHT *] A:B [or A:B] [if present], with at most %d spellings of "
                     "under %d letters",
                     MAX_SPELLINGS, EVENT_NAME_SIZE);
}

static int add_to_sets(struct events *events, const struct cpus *numbers, const struct term *term,
                       struct error *error)
{
    for (int number = 1; number <= MAX_EVENT_SETS; number++) {
        struct event_set *set = &events->sets[number - 1];
        if (!cpus_has(numbers, number))
            continue;
        if (set->term_count == MAX_SET_TERMS)
            return error_set(error, "set %d has more than %d events", number, MAX_SET_TERMS);
        set->terms[set->term_count++] = *term;
    }
    return 0;
}

static int parse_entry(struct parsing *parsing, const char *section, const char *name,
                       const char *value, struct error *error)
{
    if (strcmp(section, "processor") == 0)
        return parse_processor(parsing, name, value, error);

    char source[16], list[32];
    struct cpus numbers;
    bool known = sscanf(section, "%15s %31[^\n]", source, list) == 2 &&
                 (strcmp(source, "likwid") == 0 || strcmp(source, "perf_event") == 0) &&
                 cpus_parse(list, &numbers) == 0;
    int within = 0;
    for (int number = 1; known && number <= MAX_EVENT_SETS; number++)
        within += cpus_has(&numbers, number);
    if (!known || within != cpus_count(&numbers))
        return error_set(
            error, "[%s] is not [processor], [likwid N] or [perf_event N] with N from 1 to %d",
            section, MAX_EVENT_SETS);

    struct term term;
    if (parse_term(name, value, &term, error) < 0)
        return -1;
    return strcmp(source, parsing->source) == 0
               ? add_to_sets(&parsing->events, &numbers, &term, error)
               : 0;
}

static int on_entry(void *context, const char *section, const char *name, const char *value)
{
    struct parsing *parsing = context;
    return parsing->fault.text[0] ||
           parse_entry(parsing, section, name, value, &parsing->fault) == 0;
}

static int parse_file(struct parsing *parsing, const char *path, struct error *error)
{
    parsing->fit = FITS_ANY_PROCESSOR;
    parsing->events = (struct events){.set_count = MAX_EVENT_SETS};
    int bad_line = ini_parse(path, on_entry, parsing);
    if (bad_line < 0)
        return error_errno(error, "cannot read %s", path);
    if (bad_line > 0)
        return error_set(error, "%s, line %d: %s", path, bad_line,
                         parsing->fault.text[0] ? parsing->fault.text : "expected NAME = VALUE");
    events_remove_empty_sets(&parsing->events);
    return 0;
}

static int load_directory(struct events *events, struct parsing *parsing, const char *directory,
                          struct error *error)
{
    glob_t files = {};
    glob(path_format("%s/*.ini", directory).text, GLOB_NOESCAPE, nullptr, &files);
    enum fit best = FITS_NOT;
    int result = 0;
    for (size_t i = 0; result == 0 && i < files.gl_pathc; i++) {
        result = parse_file(parsing, files.gl_pathv[i], error);
        if (result == 0 && parsing->events.set_count > 0 && parsing->fit > best) {
            best = parsing->fit;
            *events = parsing->events;
        }
    }
    globfree(&files);
    return result;
}

int events_load(struct events *events, const char *source, const struct processor *processor,
                const char *sysroot, struct error *error)
{
    struct parsing parsing = {.source = source, .processor = processor};
    const struct path directories[] = {path_format("%s" SITE_EVENTS, sysroot),
                                       installation_data("events")};
    events->set_count = 0;
    for (int i = 0; i < COUNT_OF(directories); i++) {
        if (load_directory(events, &parsing, directories[i].text, error) < 0)
            return -1;
        if (events->set_count > 0)
            return 0;
    }
    return error_set(error, "no event file in %s is for %s family %d model %d; add one to %s",
                     directories[1].text, processor->vendor, processor->family, processor->model,
                     directories[0].text);
}
