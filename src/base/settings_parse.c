/* Turns one name and value, as a person typed them, into a field of struct settings. */
#include "base/settings.h"

#include "base/settings_table.h"
#include "base/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static int parse_choice(const struct setting *setting, const char *text, int *choice,
                        struct error *error)
{
    error_set(error, "is not one of");
    for (int i = 0; setting->choices[i]; i++) {
        if (strcasecmp(text, setting->choices[i]) == 0) {
            *choice = i;
            return 0;
        }
        error_set(error, "%s%s %s", error->text, i ? "," : "", setting->choices[i]);
    }
    return -1;
}

/* Reads a number with its unit, if typed. Returns the text after it, or null. */
static const char *scan_number(const struct setting *setting, const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    if (end == text || !(*number >= setting->low && *number <= setting->high))
        return nullptr;
    end += strspn(end, " \t");
    if (strncasecmp(end, setting->unit, strlen(setting->unit)) == 0)
        end += strlen(setting->unit);
    return end + strspn(end, " \t");
}

static int parse_number(const struct setting *setting, const char *text, double *field,
                        struct error *error)
{
    double number;
    const char *rest = scan_number(setting, text, &number);
    if (!rest || *rest)
        return error_set(error, "is not a number from %g to %g %s%s", setting->low, setting->high,
                         setting->unit, strchr(text, ',') ? " (the decimal mark is a point)" : "");
    *field = number;
    return 0;
}

static int parse_numbers(const struct setting *setting, const char *text, struct number_list *field,
                         struct error *error)
{
    struct number_list list = {};
    while (*text) {
        if (list.count == MAX_ALLOWED_CAPS)
            return error_set(error, "has more than %d numbers", MAX_ALLOWED_CAPS);
        text = scan_number(setting, text, &list.values[list.count++]);
        if (!text)
            return error_set(error, "is not a list of numbers from %g to %g %s", setting->low,
                             setting->high, setting->unit);
        text += strspn(text, ",; \t");
    }
    *field = list;
    return 0;
}

static int parse_path(const char *text, struct path *field, struct error *error)
{
    if (strlen(text) >= sizeof field->text)
        return error_set(error, "is longer than %zu characters", sizeof field->text - 1);
    *field = path_format("%s", text);
    return 0;
}

static int parse(const struct setting *setting, const char *text, struct settings *settings,
                 struct error *error)
{
    void *field = (char *)settings + setting->offset;
    switch (setting->type) {
    case SETTING_CHOICE:
        return parse_choice(setting, text, field, error);
    case SETTING_NUMBER:
        return parse_number(setting, text, field, error);
    case SETTING_NUMBERS:
        return parse_numbers(setting, text, field, error);
    default:
        return parse_path(text, field, error);
    }
}

static const char *without_prefix(const char *name)
{
    const size_t prefix = strlen(SETTING_PREFIX);
    return strncasecmp(name, SETTING_PREFIX, prefix) == 0 ? name + prefix : name;
}

const struct setting *setting_find(const char *name)
{
    for (const struct setting *setting = settings_table; setting->name; setting++)
        if (strcasecmp(without_prefix(name), setting->name) == 0)
            return setting;
    return nullptr;
}

static int refuse_name(const char *name, struct error *error)
{
    const char *bare = without_prefix(name);
    for (const struct setting *setting = settings_table; setting->name; setting++)
        if (spelling_is_close(bare, setting->name))
            return error_set(error, "%.80s is not a setting; did you mean %s%s?", name,
                             bare == name ? "" : SETTING_PREFIX, setting->name);
    return error_set(error, "%.80s is not a setting; 'pcap-mpi settings' lists them", name);
}

int settings_set(struct settings *settings, const char *name, const char *value,
                 struct error *error)
{
    const struct setting *setting = setting_find(name);
    if (!setting)
        return refuse_name(name, error);
    if (*value && parse(setting, value, settings, error) < 0)
        return error_set(error, "%s=%.80s %s", name, value, error->text);

    char *root = settings->sysroot.text;
    for (size_t length = strlen(root); length > 0 && root[length - 1] == '/'; length--)
        root[length - 1] = '\0';
    return 0;
}

void settings_default(struct settings *settings)
{
    struct error never;
    *settings = (struct settings){};
    for (const struct setting *setting = settings_table; setting->name; setting++) {
        if (setting->initial)
            settings_set(settings, setting->name, setting->initial, &never);
        else if (setting->type == SETTING_NUMBER)
            *(double *)((char *)settings + setting->offset) = NAN;
    }
}
