#include "harness/variables.h"

#include "base/installation.h"
#include "base/spelling.h"
#include "hardware/topology.h"
#include "harness/sections.h"
#include "harness/words.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

int variables_put_literal(json_t *variables, const char *name, const char *value,
                          struct error *error)
{
    if (json_object_set_new(variables, name,
                            json_pack("{ss sb}", "value", value, "literal", true)) < 0)
        return error_set(error, "%s is not UTF-8 text", value);
    return 0;
}

static int count_cores(struct error *error)
{
    static struct topology topology;
    if (topology_load(&topology, "", environ, error) < 0)
        return -1;
    int cores = 0;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        cores += topology.core_of[cpu] == cpu;
    return cores;
}

int variables_put_built_in(json_t *variables, const char *suite_path, struct error *error)
{
    struct path file;
    if (!realpath(suite_path, file.text))
        return error_errno(error, "cannot read %s", suite_path);
    const int cores = count_cores(error);
    if (cores < 0 ||
        variables_put_literal(variables, "here", path_parent(file.text).text, error) < 0 ||
        variables_put_literal(variables, "cores", path_format("%d", cores).text, error) < 0)
        return -1;
    return variables_put_literal(variables, "data", installation_path("share/pcap-mpi").text,
                                 error);
}

static int put_entry(json_t *own, bool is_option, json_t *entry, struct error *error)
{
    static const char *const options[] = {"launcher", "ranks", "timeout",
                                          "repeats",  "seed",  nullptr};
    const char *key = json_text_at(entry, "key");
    if (is_option && sections_check_word(key, options, error) < 0)
        return sections_blame(entry, error);
    if (json_object_get(own, key)) {
        error_set(error, "'%s' is given twice", key);
        return sections_blame(entry, error);
    }
    return json_object_set(own, key, entry);
}

int variables_put_sections(json_t *variables, const json_t *sections, struct error *error)
{
    json_t *own = json_object(), *section, *entry;
    size_t i, j;
    int result = 0;
    json_array_foreach (sections, i, section) {
        const bool is_option = strcmp(json_text_at(section, "kind"), "suite") == 0;
        if (is_option || strcmp(json_text_at(section, "kind"), "variables") == 0)
            json_array_foreach (json_object_get(section, "entries"), j, entry)
                result = result < 0 ? result : put_entry(own, is_option, entry, error);
    }
    json_object_update_new(variables, own);
    return result;
}

int variables_override(json_t *variables, const char *assignment, struct error *error)
{
    const char *equals = strchr(assignment, '='), *name, *close = nullptr;
    if (!equals)
        return error_set(error, "--set takes NAME=VALUE, not '%.80s'", assignment);
    const struct path typed = path_format("%.*s", (int)(equals - assignment), assignment);
    json_t *variable;
    json_object_foreach (variables, name, variable) {
        if (strcasecmp(name, typed.text) == 0) {
            json_t *given = json_pack("{ss ss+}", "value", equals + 1, "place", "--set ", name);
            return json_object_set_new(variables, name, given) < 0
                       ? error_set(error, "--set %s: this is not UTF-8 text", name)
                       : 0;
        }
        close = spelling_is_close(typed.text, name) ? name : close;
    }
    error_set(error, "--set %.80s: the suite has no such variable", typed.text);
    return close ? error_set(error, "%s; did you mean '%s'?", error->text, close) : -1;
}

json_t *variables_integer(const json_t *variables, const char *name, long low, long high,
                          struct error *error)
{
    struct path text;
    if (words_expand(path_format("{%s}", name).text, variables, &text, error) == 0) {
        char *end;
        const long number = strtol(text.text, &end, 10);
        if (!*end && number >= low && number <= high)
            return json_integer(number);
        error_set(error, "%s takes a whole number from %ld to %ld, not '%.80s'", name, low, high,
                  text.text);
    }
    sections_blame(json_object_get(variables, name), error);
    return nullptr;
}
