#include "harness/variant.h"

#include "base/settings.h"
#include "base/settings_table.h"
#include "harness/sections.h"
#include "harness/words.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

struct draft {
    struct settings settings;
    json_t *assignments;
};

static struct path variable_name(const char *key)
{
    const bool has_prefix = strncasecmp(key, SETTING_PREFIX, strlen(SETTING_PREFIX)) == 0;
    struct path name = path_format("%s%s", has_prefix ? "" : SETTING_PREFIX, key);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return name;
}

/* We name the report, and the sysroot may differ from run to run. */
static bool is_reserved(const char *name)
{
    return strcmp(name, SETTING_PREFIX "REPORT") == 0 ||
           strcmp(name, SETTING_PREFIX "SYSROOT") == 0;
}

static int assign(struct draft *draft, const char *key, const char *value, struct error *error)
{
    const struct path name = variable_name(key);
    struct path here, given = path_format("%s", value);
    if (settings_set(&draft->settings, key, value, error) < 0)
        return -1;
    /* The application may run in another directory. */
    if (strstr(name.text, "MODEL") && *value && *value != '/' && getcwd(here.text, PATH_MAX))
        given = path_format("%s/%s", here.text, value);
    if (json_object_set_new(draft->assignments, name.text, json_string(given.text)) < 0)
        return error_set(error, "%s is not UTF-8 text", name.text);
    return 0;
}

static int inherit(struct draft *draft, struct error *error)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchrnul(*entry, '=');
        const struct path key = path_format("%.*s", (int)(equals - *entry), *entry);
        const struct path name = variable_name(key.text);
        if (*equals && strcasecmp(name.text, key.text) == 0 && !is_reserved(name.text) &&
            assign(draft, key.text, equals + 1, error) < 0)
            return -1;
    }
    json_object_del(draft->assignments, SETTING_PREFIX "POLICY");
    return 0;
}

static int read_entry(struct draft *draft, const json_t *entries, size_t index,
                      const json_t *variables, struct error *error)
{
    const json_t *entry = json_array_get(entries, index);
    const char *key = json_text_at(entry, "key");
    const struct path name = variable_name(key);
    struct path value;
    if (is_reserved(name.text))
        return error_set(error, "a variant cannot set %s", key);
    for (size_t i = 0; i < index; i++)
        if (!strcmp(name.text, variable_name(json_text_at(json_array_get(entries, i), "key")).text))
            return error_set(error, "'%s' is given twice", key);
    if (words_expand(json_text_at(entry, "value"), variables, &value, error) < 0)
        return -1;
    return *value.text ? assign(draft, key, value.text, error)
                       : error_set(error, "'%s' has no value", key);
}

static int check_policy(const struct draft *draft, struct error *error)
{
    if (!json_object_get(draft->assignments, SETTING_PREFIX "POLICY"))
        return error_set(error, "the variant has no policy");
    if (draft->settings.policy == POLICY_OFF)
        return error_set(error, "policy off measures nothing; monitor runs uncapped");
    if (draft->settings.policy == POLICY_FIXED && isnan(draft->settings.cap_w))
        return error_set(error, "policy fixed needs a cap, in watts a socket");
    return 0;
}

int variant_read(json_t *variant, const json_t *section, const json_t *variables,
                 struct error *error)
{
    const json_t *entries = json_object_get(section, "entries");
    struct draft draft = {.assignments = json_object()};
    json_object_set_new(variant, "settings", draft.assignments);
    /* For the site's budget. A fault in the site's file shows in the runs that it spoils. */
    settings_load(&draft.settings, environ, error);
    if (inherit(&draft, error) < 0)
        return -1;
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (read_entry(&draft, entries, i, variables, error) < 0)
            return sections_blame(json_array_get(entries, i), error);
    if (check_policy(&draft, error) < 0)
        return sections_blame(section, error);

    const enum policy_kind policy = draft.settings.policy;
    const double budget =
        fmin(draft.settings.slowdown_percent, draft.settings.site.max_slowdown_percent);
    json_object_set_new(variant, "policy", json_string(settings_policy_name(policy)));
    return json_object_set_new(variant, "budget_percent",
                               json_measured(policy == POLICY_AUTO ? budget : NAN));
}

json_t *variant_baseline_section()
{
    /* Without counters, so that their cost counts against the others. */
    return json_pack("{ss ss s[{ss ss} {ss ss}]}", "kind", "variant", "name", "uncapped", "entries",
                     "key", "policy", "value", "monitor", "key", "counters", "value", "none");
}
