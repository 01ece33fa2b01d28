#include "base/settings.h"

#include "base/common.h"
#include "base/environment.h"
#include "base/settings_table.h"

#include <errno.h>
#include <ini.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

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

static bool apply(struct loading *loading, const char *name, const char *value)
{
    struct error fault;
    if (settings_set(loading->settings, name, value, &fault) == 0)
        return true;
    note_fault(loading, &fault);
    return false;
}

/* People bring habits from the shell: a comment after the value, and quotes around it. */
static struct path bare_value(const char *value)
{
    size_t length = strlen(value);
    const char *comment = strstr(value, " #");
    if (comment || (comment = strstr(value, "\t#")))
        length = comment - value;
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    bool quoted = length >= 2 && strchr("\"'", value[0]) && value[length - 1] == value[0];
    return path_format("%.*s", (int)length - 2 * quoted, value + quoted);
}

static int apply_line(void *loading, const char *section, const char *name, const char *value)
{
    (void)section;
    return apply(loading, name, bare_value(value).text);
}

/* Without its indentation, which inih would take for a continued value. */
static char *read_line(char *line, int size, void *file)
{
    if (!fgets(line, size, file))
        return NULL;
    const char *start = line + strspn(line, " \t");
    return memmove(line, start, strlen(start) + 1);
}

static void load_file(struct loading *loading)
{
    struct path path = path_format("%s/etc/pcap-mpi.conf", loading->settings->sysroot.text);
    struct error fault;
    FILE *file = fopen(path.text, "re");
    if (!file) {
        if (errno != ENOENT && errno != ENOTDIR) {
            error_errno(&fault, "cannot read %s", path.text);
            note_fault(loading, &fault);
        }
        return;
    }
    struct loading lines = {loading->settings, &fault, false};
    int bad_line = ini_parse_stream(read_line, file, apply_line, &lines);
    fclose(file);
    if (bad_line) {
        error_set(&fault, "%s, line %d: %s", path.text, bad_line,
                  lines.failed ? fault.text : "expected NAME = VALUE");
        note_fault(loading, &fault);
    }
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
