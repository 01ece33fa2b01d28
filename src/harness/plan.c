#include "harness/plan.h"

#include "base/installation.h"
#include "harness/application.h"
#include "harness/sections.h"
#include "harness/variables.h"
#include "harness/variant.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAME_BYTES = 200, FOLDER_NAME_BYTES = 40 };

/* The applications or the variants of a plan, as they are gathered. */
struct roster {
    const char *kind;
    int limit;
    const json_t *wanted;
    int (*read)(json_t *member, const json_t *section, const json_t *variables, struct error *);
    json_t *members;
};

static bool is_kind(const json_t *section, const char *kind)
{
    return strcmp(json_text_at(section, "kind"), kind) == 0;
}

static const json_t *find_section(const json_t *sections, const char *kind, const char *name)
{
    const json_t *section;
    size_t i;
    json_array_foreach (sections, i, section)
        if (is_kind(section, kind) && (!name || !strcasecmp(json_text_at(section, "name"), name)))
            return section;
    return nullptr;
}

static int check_title(const json_t *sections, const json_t *section, struct error *error)
{
    static const char *const kinds[] = {"application", "variant", "suite", "variables", nullptr};
    const char *kind = json_text_at(section, "kind"), *name = json_text_at(section, "name");
    if (sections_check_word(kind, kinds, error) < 0)
        return -1;
    if (!is_kind(section, "application") && !is_kind(section, "variant"))
        return 0;
    if (!*name || strlen(name) > MAX_NAME_BYTES)
        return error_set(error, "expected [%s NAME], of at most %d bytes", kind, MAX_NAME_BYTES);
    if (find_section(sections, kind, name) != section)
        return error_set(error, "there is already %s '%s'",
                         is_kind(section, "variant") ? "a variant" : "an application", name);
    return 0;
}

static bool is_wanted(const struct roster *roster, const json_t *section)
{
    const json_t *name;
    size_t i;
    json_array_foreach (roster->wanted, i, name)
        if (strcasecmp(json_string_value(name), json_text_at(section, "name")) == 0)
            return true;
    const bool is_baseline = !json_object_get(section, "place");
    return is_baseline || json_array_size(roster->wanted) == 0;
}

static struct path folder_name(size_t number, const char *name)
{
    struct path folder = path_format("%zu-%.*s", number, FOLDER_NAME_BYTES, name);
    for (char *byte = folder.text; *byte; byte++)
        if (!isalnum((unsigned char)*byte))
            *byte = '-';
    return folder;
}

static int gather(const struct roster *roster, const json_t *sections, const json_t *variables,
                  const char *directory, struct error *error)
{
    const json_t *section, *name;
    size_t i;
    json_array_foreach (roster->wanted, i, name)
        if (!find_section(sections, roster->kind, json_string_value(name)))
            return error_set(error, "the suite has no %s '%.80s'", roster->kind,
                             json_string_value(name));
    json_array_foreach (sections, i, section) {
        if (!is_kind(section, roster->kind) || !is_wanted(roster, section))
            continue;
        const size_t number = json_array_size(roster->members) + 1;
        if ((int)number > roster->limit)
            return error_set(error, "a suite may have up to %d %ss", roster->limit, roster->kind);
        const struct path folder = folder_name(number, json_text_at(section, "name"));
        json_t *member =
            json_pack("{sO ss}", "name", json_object_get(section, "name"), "folder", folder.text);
        json_array_append_new(roster->members, member);
        if (directory &&
            json_object_set_new(member, "scratch",
                                json_sprintf("%s/scratch/%s", directory, folder.text)) < 0)
            return error_set(error, "%s is not UTF-8 text", directory);
        if (roster->read(member, section, variables, error) < 0)
            return -1;
    }
    return 0;
}

static int gather_variables(json_t *variables, const struct plan_request *request,
                            const json_t *defaults, const json_t *sections, struct error *error)
{
    if (variables_put_built_in(variables, request->suite, error) < 0 ||
        variables_put_sections(variables, defaults, error) < 0 ||
        variables_put_sections(variables, sections, error) < 0)
        return -1;
    const json_t *assignment;
    size_t i;
    json_array_foreach (request->assignments, i, assignment)
        if (variables_override(variables, json_string_value(assignment), error) < 0)
            return -1;
    return 0;
}

/* Puts the baseline first, and the default variants last if the suite has none. */
static int complete_sections(json_t *sections, const json_t *defaults,
                             const struct plan_request *request, struct error *error)
{
    json_t *section;
    size_t i;
    if (json_array_size(sections) > 2 * (size_t)MAX_APPLICATIONS)
        return error_set(error, "a suite may have up to %d applications", MAX_APPLICATIONS);
    if (!find_section(sections, "variant", nullptr))
        json_array_foreach (defaults, i, section)
            if (is_kind(section, "variant"))
                json_array_append(sections, section);
    json_array_insert_new(sections, 0, variant_baseline_section());
    json_array_foreach (sections, i, section)
        if (check_title(sections, section, error) < 0)
            return sections_blame(section, error);
    if (!find_section(sections, "application", nullptr))
        return error_set(error, "%s has no [application NAME]", request->suite);
    return 0;
}

static int fill(json_t *plan, const struct plan_request *request, const json_t *sections,
                const json_t *variables, struct error *error)
{
    const struct roster applications = {"application", MAX_APPLICATIONS, request->applications,
                                        application_read, json_object_get(plan, "applications")};
    const struct roster variants = {"variant", MAX_VARIANTS, request->variants, variant_read,
                                    json_object_get(plan, "variants")};
    if (json_object_set_new(plan, "seed",
                            variables_integer(variables, "seed", 0, INT_MAX, error)) ||
        json_object_set_new(plan, "repeats",
                            variables_integer(variables, "repeats", 1, MAX_REPEATS, error)) ||
        gather(&applications, sections, variables, request->directory, error) < 0 ||
        gather(&variants, sections, variables, nullptr, error) < 0)
        return -1;
    const size_t round = json_array_size(applications.members) * json_array_size(variants.members);
    if (json_measurement(plan, "repeats") * (double)round > MAX_RUNS)
        return error_set(error, "a benchmark may have up to %d runs", MAX_RUNS);
    return 0;
}

json_t *plan_create(const struct plan_request *request, struct error *error)
{
    json_t *defaults = sections_read(installation_data("bench/defaults.ini").text, error);
    json_t *sections = defaults ? sections_read(request->suite, error) : nullptr;
    json_t *variables = json_object();
    json_t *plan =
        json_pack("{so sb s[] s[]}", "suite", json_text(plan_suite_name(request->suite).text),
                  "simulate", request->simulate, "applications", "variants");
    if (!sections || complete_sections(sections, defaults, request, error) < 0 ||
        gather_variables(variables, request, defaults, sections, error) < 0 ||
        fill(plan, request, sections, variables, error) < 0) {
        json_decref(plan);
        plan = nullptr;
    }
    json_decref(variables);
    json_decref(sections);
    json_decref(defaults);
    return plan;
}

struct path plan_suite_name(const char *suite)
{
    const char *name = basename(suite), *dot = strrchr(name, '.');
    const bool has_ending = dot && dot > name && strcasecmp(dot, ".ini") == 0;
    return path_format("%.*s", (int)(has_ending ? (size_t)(dot - name) : strlen(name)), name);
}
