#include "keeper/journal.h"

#include "keeper/state.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { JOURNAL_FORMAT = 1 };

struct path journal_path(const char *sysroot, int package)
{
    return path_format("%s" STATE_DIRECTORY "/socket-%d.json", sysroot, package);
}

bool journal_exists(const char *sysroot, int package)
{
    return access(journal_path(sysroot, package).text, F_OK) == 0;
}

static json_t *pack_state(const struct cap_state *state)
{
    json_t *zones = json_array();
    for (int z = 0; z < state->zone_count; z++)
        json_array_append_new(zones,
                              json_pack("{sI sb}", "limit_uw", (json_int_t)state->zones[z].limit_uw,
                                        "enabled", state->zones[z].enabled));
    if (json_array_size(zones) == (size_t)state->zone_count)
        return zones;
    json_decref(zones);
    return nullptr;
}

int journal_save(const struct journal *journal, const char *path, struct error *error)
{
    char text[1024];
    json_t *root = json_pack("{si ss so so sf}", "format", JOURNAL_FORMAT, "backend",
                             journal->backend, "found", pack_state(&journal->found), "held",
                             pack_state(&journal->held), "least_w", journal->least_w);
    size_t size = json_dumpb(root, text, sizeof text, 0);
    json_decref(root);
    if (size == 0 || size > sizeof text)
        return error_set(error, "cannot write %s: out of memory", path);
    return state_replace(path, text, size, STATE_SHARED_MODE, error);
}

bool journal_takes(const struct cap_state *found)
{
    static constexpr double least_w = 5;
    static constexpr double most_w = 4000;
    return cap_state_watts(found) >= least_w && cap_state_watts(found) <= most_w;
}

static bool unpack_state(json_t *zones, struct cap_state *state)
{
    if (!json_is_array(zones) || json_array_size(zones) > MAX_ZONES)
        return false;
    *state = (struct cap_state){.zone_count = (int)json_array_size(zones)};
    for (int z = 0; z < state->zone_count; z++) {
        json_int_t limit_uw;
        int enabled;
        if (json_unpack(json_array_get(zones, z), "{sI sb}", "limit_uw", &limit_uw, "enabled",
                        &enabled) < 0 ||
            limit_uw < 0 || limit_uw > UINT32_MAX * 1000LL)
            return false;
        state->zones[z].limit_uw = limit_uw;
        state->zones[z].enabled = enabled;
    }
    return true;
}

int journal_load(struct journal *journal, const char *path, struct error *error)
{
    char text[1024];
    if (state_read(path, text, sizeof text) < 0)
        return error_errno(error, "cannot read %s", path);
    json_t *root = json_loads(text, 0, nullptr), *found, *held;
    const char *backend;
    int format;
    journal->least_w = 0;
    bool whole = json_unpack(root, "{si ss so so s?F}", "format", &format, "backend", &backend,
                             "found", &found, "held", &held, "least_w", &journal->least_w) == 0 &&
                 format == JOURNAL_FORMAT && unpack_state(found, &journal->found) &&
                 unpack_state(held, &journal->held) && journal_takes(&journal->found);
    if (whole)
        snprintf(journal->backend, sizeof journal->backend, "%s", backend);
    json_decref(root);
    errno = EBADMSG;
    return whole ? 0
                 : error_set(error,
                             "%s is damaged or from a later release; set that socket's cap "
                             "by hand, then remove the file",
                             path);
}

int journal_list(const char *sysroot, int packages[MAX_SOCKETS])
{
    glob_t journals;
    file_list(path_format("%s" STATE_DIRECTORY, sysroot).text, "socket-*.json", &journals);
    int count = 0;
    for (size_t i = 0; i < journals.gl_pathc && count < MAX_SOCKETS; i++)
        count += sscanf(basename(journals.gl_pathv[i]), "socket-%d", &packages[count]) == 1;
    globfree(&journals);
    return count;
}
