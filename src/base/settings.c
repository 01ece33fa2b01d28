#include "base/settings.h"

#include "base/common.h"
#include "base/environment.h"
#include "base/settings_table.h"
#include "base/typed.h"

#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct loading {
    struct settings *settings;
    struct error *first_fault;
    bool failed;
};

static void note_fault(struct loading *loading, const struct error *fault)
{
    if (!loading->failed)
        *loading->first_fault = *fault;
    loading->failed = true;
}

static void apply(struct loading *loading, const char *name, const char *value)
{
    struct error fault;
    if (settings_set(loading->settings, name, value, &fault) < 0)
        note_fault(loading, &fault);
}

struct reading {
    struct loading *loading;
    struct path path;
    struct typed_lines lines;
    struct path line; /* whole, since inih cuts lines at 200 bytes */
};

static void blame_line(struct reading *reading, int number, const char *why)
{
    struct error fault;
    error_set(&fault, "%s, line %d: %s", reading->path.text, number, why);
    note_fault(reading->loading, &fault);
}

static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    struct error fault;
    if (!*reading->lines.rest)
        return nullptr;
    if (typed_next(&reading->lines, &reading->line, &fault) < 0)
        blame_line(reading, reading->lines.count, fault.text);
    snprintf(buffer, size, "%.*s", size / 2, reading->line.text);
    return buffer;
}

static int take_entry(void *context, const char *, const char *name, const char *)
{
    struct reading *reading = context;
    char *separator = strpbrk(reading->line.text, "=:");
    if (!separator)
        return false;
    const char *value = typed_unquote(typed_trim(separator + 1));
    const struct setting *setting = setting_find(name);
    struct error fault;
    /* The default of a bound is to bound nothing, which an unfinished line should not bring. */
    if (!*value && setting && setting_is_site_only(setting) && setting->initial)
        blame_line(reading, reading->lines.count, path_format("%s has no value", name).text);
    else if (settings_set(reading->loading->settings, name, value, &fault) < 0)
        blame_line(reading, reading->lines.count, fault.text);
    return true;
}

static void parse_file(struct reading *reading, const struct bytes *file)
{
    struct error fault;
    if (typed_open(&reading->lines, file, &fault) < 0)
        blame_line(reading, 1, fault.text);
    const int bad_line = ini_parse_stream(next_line, reading, take_entry, reading);
    if (bad_line)
        blame_line(reading, bad_line, "expected NAME = VALUE");
}

static void load_file(struct loading *loading)
{
    struct reading reading = {
        loading, .path = path_format("%s/etc/pcap-mpi.conf", loading->settings->sysroot.text)};
    struct bytes file;
    struct error fault;
    const int descriptor = file_open(reading.path.text, O_RDONLY);
    if (descriptor >= 0 && bytes_read(descriptor, MAX_TYPED_BYTES, &file) == 0) {
        parse_file(&reading, &file);
        free(file.data);
    } else if (errno != ENOENT && errno != ENOTDIR) {
        error_errno(&fault, "cannot read %s", reading.path.text);
        note_fault(loading, &fault);
    }
    if (descriptor >= 0)
        close(descriptor);
}

/* Spack and module files describe an installation with variables such as PCAP_MPI_ROOT. */
static bool describes_installation(const char *name)
{
    static const char *const endings[] = {"_ROOT", "_HOME", "_DIR", "_VERSION",
                                          "_PATH", "_LIB",  "_INC", "_BIN"};
    const char *ending = strrchr(name, '_');
    for (int i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcmp(ending, endings[i]) == 0)
            return true;
    return false;
}

static void apply_variable(struct loading *loading, const char *name, const char *value)
{
    const struct setting *setting = setting_find(name);
    struct error fault;
    if (setting && setting_is_site_only(setting)) {
        error_set(&fault, "%s can be set only in /etc/pcap-mpi.conf", name);
        note_fault(loading, &fault);
    } else if (!describes_installation(name)) {
        apply(loading, name, value);
    }
}

static void load_environment(struct loading *loading, char *const environment[])
{
    for (; *environment; environment++) {
        const char *equals = strchr(*environment, '=');
        if (equals && strncasecmp(*environment, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0)
            apply_variable(loading,
                           path_format("%.*s", (int)(equals - *environment), *environment).text,
                           equals + 1);
    }
}

static void apply_bounds(struct settings *settings)
{
    const struct site *site = &settings->site;
    settings->floor_percent = fmax(settings->floor_percent, site->min_floor_percent);
    settings->slowdown_percent = fmin(settings->slowdown_percent, site->max_slowdown_percent);
    if (site->rollout == ROLLOUT_OFF)
        settings->policy = POLICY_OFF;
    else if (site->rollout == ROLLOUT_MONITOR && settings->policy != POLICY_OFF)
        settings->policy = POLICY_MONITOR;
}

int settings_load_site(struct settings *settings, const char *sysroot, struct error *error)
{
    struct loading loading = {settings, error, false};
    settings_default(settings);
    apply(&loading, SETTING_PREFIX "SYSROOT", sysroot);
    load_file(&loading);
    return loading.failed ? -1 : 0;
}

int settings_load(struct settings *settings, char *const environment[], struct error *error)
{
    const char *sysroot = environment_get(environment, SETTING_PREFIX "SYSROOT");
    struct loading loading = {settings, error,
                              settings_load_site(settings, sysroot ? sysroot : "", error) < 0};
    load_environment(&loading, environment);
    apply_bounds(settings);
    if (loading.failed)
        return -1;
    if (settings->policy == POLICY_FIXED && isnan(settings->cap_w))
        return error_set(error, "policy fixed needs " SETTING_PREFIX "CAP, in watts a socket");
    return 0;
}
