#include "campaign/import.h"

#include "base/bytes.h"
#include "campaign/perfctr.h"
#include "campaign/store.h"

#include <math.h>

static int add_and_free(const char *table, struct trials *trials, int result, struct error *error)
{
    if (result == 0 && (result = store_add(table, trials, error)) == 0)
        say("added %d trials to %s", trials->count, table);
    trials_free(trials);
    return result;
}

static int read_file(const char *path, const struct likwid_trial *trial,
                     struct perfctr_reading *reading, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return error_errno(error, "cannot read %s", path);
    const int result =
        perfctr_read(file, path, trial->sockets, trial->socket_count, reading, error);
    fclose(file);
    return result;
}

static int read_performance(const struct likwid_trial *given, const struct perfctr_reading *reading,
                            int socket, struct performance *performance, struct error *error)
{
    const struct sample *sample = &reading->sockets[socket];
    *performance = performance_missing();
    performance->cap_w = given->trial_cap_w;
    performance->seconds = reading->seconds;
    performance->power_w = given->powers_w.count ? given->powers_w.values[socket] : sample->power_w;
    performance->instructions_per_s = sample->counters[COUNTER_INSTRUCTIONS];
    if (isnan(performance->instructions_per_s))
        return error_set(error, "%s has no count of instructions for socket %d", given->trial_file,
                         socket);
    if (!(performance->power_w > 0))
        return error_set(error, "%s has no package energy for socket %d; give --power",
                         given->trial_file, socket);
    return 0;
}

int import_likwid(const char *table, const char *application, const struct likwid_trial *given,
                  struct error *error)
{
    struct perfctr_reading character = {}, measured = {};
    if (read_file(given->character_file, given, &character, error) < 0 ||
        read_file(given->trial_file, given, &measured, error) < 0)
        return -1;

    /* Named by its counts, so that importing the same again adds nothing. */
    const size_t size = given->socket_count * sizeof(struct sample);
    const struct path run = path_format("likwid-%08x%08x", bytes_crc(0, character.sockets, size),
                                        bytes_crc(0, measured.sockets, size));
    char names[MAX_SOCKETS][64];
    struct trials trials = {};
    int result = 0;
    for (int s = 0; s < given->socket_count && result == 0; s++) {
        snprintf(names[s], sizeof names[s], "likwid-%gW-socket%d", given->character_cap_w, s);
        struct trial trial = {{application, given->host, character.cpu, .simulated = false},
                              run.text,
                              names[s],
                              .found_cap_w = given->found_cap_w,
                              .planned_caps = NAN};
        character.sockets[s].cap_w = given->character_cap_w;
        features_compute(&character.sockets[s], trial.features);
        if ((result = read_performance(given, &measured, s, &trial.performance, error)) == 0)
            result = trials_add(&trials, &trial, error);
    }
    return add_and_free(table, &trials, result, error);
}

int import_rows(const char *table, const char *application, char *const paths[],
                struct error *error)
{
    struct trials trials = {};
    int result = 0;
    for (; *paths && result == 0; paths++) {
        const int before = trials.count;
        if ((result = store_gather(&trials, *paths, error)) == 0 && trials.count == before)
            result = error_set(error, "%s has no " ROWS_PREFIX "*" ROWS_TRIALS, *paths);
    }
    for (int i = 0; i < trials.count && application; i++)
        trials.rows[i].from.application = application;
    return add_and_free(table, &trials, result, error);
}
