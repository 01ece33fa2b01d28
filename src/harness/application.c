#include "harness/application.h"

#include "base/common.h"
#include "harness/sections.h"
#include "harness/transcript.h"
#include "harness/variables.h"
#include "harness/words.h"
#include "sim/workloads.h"

#include <string.h>

enum { MAX_RANKS = 100000000, MAX_TIMEOUT_S = 30 * 86400 };

static int check_pattern(const json_t *value, struct error *error)
{
    return transcript_check_pattern(json_string_value(value), 0, error);
}

static int check_time_pattern(const json_t *value, struct error *error)
{
    return transcript_check_pattern(json_string_value(value), 1, error);
}

static int check_workload(const json_t *value, struct error *error)
{
    if (workload_find(json_string_value(value)))
        return 0;
    return error_set(error, "the simulator has no workload '%.80s'", json_string_value(value));
}

/* The command comes after env and its assignments, and must not pass for one of them. */
static int check_command(const json_t *words, struct error *error)
{
    const char *program = json_string_value(json_array_get(words, 0));
    if (!strchr(program, '=') && *program != '-')
        return 0;
    return error_set(error, "a program's path cannot hold = or start with -; variables go in "
                            "'environment = NAME=VALUE'");
}

static int check_environment(const json_t *words, struct error *error)
{
    const json_t *word;
    size_t i;
    json_array_foreach (words, i, word) {
        const char *text = json_string_value(word);
        if (!strchr(text, '=') || strchr("=-", *text))
            return error_set(error, "'%.80s' is not NAME=VALUE", text);
        if (strstr(text, "PCAP_MPI_") == text || strstr(text, "LD_PRELOAD=") == text)
            return error_set(error, "set %.80s for pcap-mpi bench itself, or in a [variant]", text);
    }
    return 0;
}

static const struct key {
    const char *name;
    enum { VARIABLE, TEXT, WORDS } type;
    bool repeats;
    int (*check)(const json_t *value, struct error *error);
} keys[] = {
    {"command", WORDS, .check = check_command},
    {"launcher", .type = VARIABLE},
    {"ranks", .type = VARIABLE},
    {"timeout", .type = VARIABLE},
    {"directory", .type = TEXT},
    {"environment", WORDS, .repeats = true, .check = check_environment},
    {"prepare", WORDS, .repeats = true, .check = check_command},
    {"before", WORDS, .repeats = true, .check = check_command},
    {"check", WORDS, .repeats = true, .check = check_command},
    {"expect", TEXT, .repeats = true, .check = check_pattern},
    {"reject", TEXT, .repeats = true, .check = check_pattern},
    {"time", TEXT, .check = check_time_pattern},
    {"time_parts", TEXT, .check = check_time_pattern},
    {"simulate_as", TEXT, .check = check_workload},
};

static const struct key *find_key(const json_t *entry, struct error *error)
{
    const char *names[COUNT_OF(keys) + 1] = {};
    for (int k = 0; k < COUNT_OF(keys); k++) {
        if (strcmp(keys[k].name, json_text_at(entry, "key")) == 0)
            return &keys[k];
        names[k] = keys[k].name;
    }
    sections_check_word(json_text_at(entry, "key"), names, error);
    return nullptr;
}

/* Checks the keys, and lets the application's own launcher, ranks and timeout hide the suite's. */
static int read_keys(const json_t *entries, json_t *variables, struct error *error)
{
    bool seen[COUNT_OF(keys)] = {};
    json_t *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        const struct key *key = find_key(entry, error);
        if (!key)
            return sections_blame(entry, error);
        if (!*json_text_at(entry, "value") || (seen[key - keys] && !key->repeats)) {
            error_set(error, "'%s' %s", key->name,
                      *json_text_at(entry, "value") ? "is given twice" : "has no value");
            return sections_blame(entry, error);
        }
        seen[key - keys] = true;
        if (key->type == VARIABLE)
            json_object_set(variables, key->name, entry);
    }
    return 0;
}

static int read_value(json_t *application, const json_t *entry, const json_t *variables,
                      struct error *error)
{
    const struct key *key = find_key(entry, error);
    struct path text;
    json_t *value = nullptr;
    if (key->type == VARIABLE)
        return 0;
    if (key->type == WORDS)
        value = words_split(json_text_at(entry, "typed"), variables, error);
    else if (words_expand(json_text_at(entry, "value"), variables, &text, error) == 0)
        value = json_string(text.text);
    if (!value || (key->check && key->check(value, error) < 0)) {
        json_decref(value);
        return sections_blame(entry, error);
    }
    if (!key->repeats)
        return json_object_set_new(application, key->name, value);
    if (!json_object_get(application, key->name))
        json_object_set_new(application, key->name, json_array());
    return json_array_append_new(json_object_get(application, key->name), value);
}

static int read_launch(json_t *application, const json_t *variables, struct error *error)
{
    const json_t *launcher = json_object_get(variables, "launcher");
    const char *typed = json_text_at(launcher, "value");
    if (strstr(typed, "{ranks}") &&
        json_object_set_new(application, "ranks",
                            variables_integer(variables, "ranks", 1, MAX_RANKS, error)) < 0)
        return -1;
    if (json_object_set_new(application, "launcher", words_split(typed, variables, error)) < 0)
        return sections_blame(launcher, error);
    return json_object_set_new(application, "timeout",
                               variables_integer(variables, "timeout", 1, MAX_TIMEOUT_S, error));
}

int application_read(json_t *application, const json_t *section, const json_t *variables,
                     struct error *error)
{
    const json_t *entries = json_object_get(section, "entries");
    json_t *own = json_copy((json_t *)variables);
    int result = variables_put_literal(own, "scratch", json_text_at(application, "scratch"), error);
    result = result < 0 ? result : read_keys(entries, own, error);
    result = result < 0 ? result : read_launch(application, own, error);
    for (size_t i = 0; i < json_array_size(entries) && result == 0; i++)
        result = read_value(application, json_array_get(entries, i), own, error);
    json_decref(own);
    if (result < 0 || json_object_get(application, "command"))
        return result;
    error_set(error, "the application has no command");
    return sections_blame(section, error);
}
