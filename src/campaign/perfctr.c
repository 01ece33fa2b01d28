#include "campaign/perfctr.h"

#include "campaign/perfctr_group.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct parser {
    FILE *file;
    int line_number, bytes;
    char line[MAX_PERFCTR_LINE + 2], *rest;

    const struct cpus *sockets;
    int socket_count;
    struct events events; /* without sets until the CPU type is known */
    int column_count, socket_of_column[MAX_CPUS];
    struct perfctr_group group;
    struct sample_mean means[MAX_SOCKETS];
    struct perfctr_reading *reading;
};

/* The program's own output may be mixed in, so a line may be of any length and hold any bytes. */
static bool next_line(struct parser *parser)
{
    size_t length = 0;
    int letter;
    while ((letter = getc_unlocked(parser->file)) != EOF && ++parser->bytes <= MAX_PERFCTR_BYTES &&
           letter != '\n')
        if (length <= MAX_PERFCTR_LINE && letter != '\r')
            parser->line[length++] = (char)letter;
    parser->line[length] = '\0';
    parser->rest = parser->line;
    parser->line_number += letter != EOF || length > 0;
    /* LIKWID ends every line, so one without an end was cut off, perhaps within a number. */
    return letter == '\n' && parser->bytes <= MAX_PERFCTR_BYTES;
}

static const char *next_cell(struct parser *parser)
{
    const char *cell = strsep(&parser->rest, ",");
    return cell ? cell : "";
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static int next_number(struct parser *parser, double *number, struct error *error)
{
    const char *cell = next_cell(parser);
    char *end;
    *number = strtod(cell, &end);
    if (strcmp(cell, "-") == 0)
        *number = NAN;
    else if (end == cell || *end || *number < 0 || isinf(*number))
        return error_set(error, "'%.40s' is not a count", cell);
    return 0;
}

/* The first number of the rest of the line that is above 0. */
static int read_runtime(struct parser *parser, struct error *error)
{
    while (!(parser->group.seconds > 0) && parser->rest && *parser->rest && *parser->rest != ',')
        if (next_number(parser, &parser->group.seconds, error) < 0)
            return -1;
    return 0;
}

static int read_columns(struct parser *parser, struct error *error)
{
    bool seen[MAX_SOCKETS] = {};
    next_cell(parser);
    parser->column_count = 0;
    for (const char *cell; *(cell = next_cell(parser));) {
        const char *space = strchr(cell, ' ');
        char *end = nullptr;
        const long cpu = space ? strtol(space, &end, 10) : -1;
        if (cpu < 0 || cpu >= MAX_CPUS || end == space || *end || parser->column_count == MAX_CPUS)
            return error_set(error, "'%.40s' is not one of at most %d CPUs", cell, MAX_CPUS);
        int socket = parser->socket_count - 1;
        while (socket >= 0 && !cpus_has(&parser->sockets[socket], (int)cpu))
            socket--;
        parser->socket_of_column[parser->column_count++] = socket;
        if (socket >= 0)
            seen[socket] = true;
    }
    for (int s = 0; s < parser->socket_count; s++)
        if (!seen[s])
            return error_set(error, "the table has no CPU of socket %d", s);
    return 0;
}

static int read_event(struct parser *parser, struct error *error)
{
    const char *name = next_cell(parser);
    next_cell(parser);
    if (starts_with(name, "Runtime (RDTSC)"))
        return read_runtime(parser, error);
    struct perfctr_event *event = &parser->group.events[parser->group.count++];
    *event = (struct perfctr_event){};
    snprintf(event->name, sizeof event->name, "%s", name);
    for (int column = 0; column < parser->column_count; column++) {
        double count;
        if (next_number(parser, &count, error) < 0)
            return -1;
        if (parser->socket_of_column[column] >= 0)
            event->counts[parser->socket_of_column[column]] += count;
    }
    return 0;
}

static int end_group(struct parser *parser, struct error *error)
{
    struct perfctr_group *group = &parser->group;
    if (group->count > 0 && !(group->seconds > 0))
        return error_set(error, "the table before has no 'Runtime (RDTSC) [s]'");
    for (int s = 0; s < parser->socket_count && group->count > 0; s++) {
        const struct sample sample = perfctr_group_sample(group, &parser->events, s);
        sample_mean_add(&parser->means[s], &sample, group->seconds);
    }
    parser->reading->seconds += group->count > 0 ? group->seconds : 0;
    group->count = 0;
    group->seconds = 0;
    return 0;
}

static int table_line(struct parser *parser, struct error *error)
{
    if (!next_line(parser))
        return error_set(error, "the file ends within a table");
    if (strlen(parser->line) > MAX_PERFCTR_LINE)
        return error_set(error, "the line has more than %d letters", MAX_PERFCTR_LINE);
    return 0;
}

/* TABLE,[Region TAG,]Group N Raw,NAME,ROWS; `title` points at " Raw,". */
static int read_raw_table(struct parser *parser, const char *title, struct error *error)
{
    const char *count = strchr(title + strlen(" Raw,"), ',');
    const long rows = count ? strtol(count + 1, nullptr, 10) : 0;
    if (rows < 1 || rows > MAX_PERFCTR_EVENTS)
        return error_set(error, "a table needs from 1 to %d rows", MAX_PERFCTR_EVENTS);
    if (parser->events.set_count == 0)
        return error_set(error, "no 'CPU type:' comes before the table");
    if (end_group(parser, error) < 0)
        return -1;
    for (const char *first = ""; strcmp(first, "Event") != 0;) {
        if (table_line(parser, error) < 0)
            return -1;
        first = next_cell(parser);
        if (starts_with(first, "RDTSC Runtime") && read_runtime(parser, error) < 0)
            return -1;
        if (strcmp(first, "TABLE") == 0)
            return error_set(error, "the table before has no row that starts with 'Event'");
    }
    if (read_columns(parser, error) < 0)
        return -1;
    for (long row = 0; row < rows; row++)
        if (table_line(parser, error) < 0 || read_event(parser, error) < 0)
            return -1;
    return 0;
}

static int read_cpu_name(struct parser *parser, struct error *error)
{
    const char *cell = next_cell(parser);
    char *cpu = parser->reading->cpu;
    int length = (int)strnlen(cell, CPU_NAME_SIZE - 1);
    while (length > 0 && cell[length - 1] == ' ')
        length--;
    if (*cpu && (strncmp(cpu, cell, length) != 0 || cpu[length]))
        return error_set(error, "the CPU is no longer '%s'", cpu);
    snprintf(cpu, CPU_NAME_SIZE, "%.*s", length, cell);
    return 0;
}

static int read_line(struct parser *parser, struct error *error)
{
    if (starts_with(parser->line, "# GID"))
        return error_set(error, "a timeline cannot be read; leave out likwid-perfctr's -t");
    const char *first = next_cell(parser), *title;
    if (strcmp(first, "CPU name:") == 0)
        return read_cpu_name(parser, error);
    if (strcmp(first, "CPU type:") == 0 && parser->events.set_count == 0)
        return perfctr_load_events(&parser->events, next_cell(parser), error);
    if (strcmp(first, "Runtime (RDTSC) [s]") == 0 && parser->group.count > 0)
        return read_runtime(parser, error);
    if (strcmp(first, "TABLE") == 0 && parser->rest && (title = strstr(parser->rest, " Raw,")))
        return read_raw_table(parser, title, error);
    return 0;
}

static int parse(struct parser *parser, const char *name, struct error *error)
{
    int result = 0;
    while (result == 0 && next_line(parser))
        result = read_line(parser, error);
    if (ferror(parser->file))
        return error_errno(error, "cannot read %s", name);
    if (parser->bytes > MAX_PERFCTR_BYTES)
        return error_set(error, "%s is larger than %d MiB", name, MAX_PERFCTR_BYTES >> 20);
    if (result < 0 || end_group(parser, error) < 0)
        return error_set(error, "%s: line %d: %s", name, parser->line_number, error->text);
    if (!(parser->reading->seconds > 0))
        return error_set(error, "%s has no table of raw counts; was likwid-perfctr given -O?",
                         name);
    for (int s = 0; s < parser->socket_count; s++)
        parser->reading->sockets[s] = sample_mean_get(&parser->means[s]);
    return 0;
}

int perfctr_read(FILE *file, const char *name, const struct cpus *sockets, int socket_count,
                 struct perfctr_reading *reading, struct error *error)
{
    struct parser *parser = calloc(1, sizeof *parser);
    if (!parser)
        return error_errno(error, "cannot read %s", name);
    *reading = (struct perfctr_reading){};
    parser->file = file;
    parser->sockets = sockets;
    parser->socket_count = socket_count;
    parser->reading = reading;
    const int result = parse(parser, name, error);
    free(parser);
    return result;
}
