#include "harness/transcript.h"

#include <math.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

/* A longer line is matched in pieces. */
enum { MAX_LINE_BYTES = 16384 };

struct matches {
    long count;
    struct error first;
    double last, sum; /* of the numbers in the first group */
};

static int compile(regex_t *compiled, const char *pattern, struct error *error)
{
    const int fault = regcomp(compiled, pattern, REG_EXTENDED);
    if (!fault)
        return 0;
    regerror(fault, compiled, error->text, sizeof error->text);
    return error_set(error, "'%.80s' is not a regular expression: %s", pattern, error->text);
}

int transcript_check_pattern(const char *pattern, size_t groups, struct error *error)
{
    regex_t compiled;
    if (compile(&compiled, pattern, error) < 0)
        return -1;
    const bool enough = compiled.re_nsub >= groups;
    regfree(&compiled);
    return enough ? 0 : error_set(error, "the pattern needs parentheses around the seconds");
}

static void note_match(struct matches *matches, char *line, regmatch_t group)
{
    if (matches->count++ == 0)
        error_set(&matches->first, "%.160s", line + strspn(line, " \t"));
    if (group.rm_so < 0)
        return;
    char *end;
    line[group.rm_eo] = '\0';
    const double number = strtod(line + group.rm_so, &end);
    matches->last = end > line + group.rm_so ? number : NAN;
    matches->sum += matches->last;
}

static int search(const char *path, const json_t *pattern, struct matches *matches,
                  struct error *error)
{
    *matches = (struct matches){.last = NAN};
    regex_t compiled;
    if (compile(&compiled, json_string_value(pattern), error) < 0)
        return -1;
    FILE *file = fopen(path, "re");
    const int result = file ? 0 : error_errno(error, "cannot read %s", path);
    for (char line[MAX_LINE_BYTES]; file && fgets(line, sizeof line, file);) {
        regmatch_t groups[2];
        size_t length = strlen(line);
        while (length > 0 && strchr("\r\n", line[length - 1]))
            line[--length] = '\0';
        if (regexec(&compiled, line, 2, groups, 0) == 0)
            note_match(matches, line, groups[1]);
    }
    if (file)
        fclose(file);
    regfree(&compiled);
    return result;
}

int transcript_judge(const char *path, const json_t *application, struct error *why)
{
    struct matches matches;
    const json_t *pattern;
    size_t i;
    json_array_foreach (json_object_get(application, "reject"), i, pattern) {
        if (search(path, pattern, &matches, why) < 0)
            return -1;
        if (matches.count > 0)
            return error_set(why, "it printed '%s'", matches.first.text);
    }
    json_array_foreach (json_object_get(application, "expect"), i, pattern) {
        if (search(path, pattern, &matches, why) < 0)
            return -1;
        if (matches.count == 0)
            return error_set(why, "it printed no line like '%.200s'", json_string_value(pattern));
    }
    return 0;
}

double transcript_seconds(const char *path, const json_t *application)
{
    const json_t *whole = json_object_get(application, "time");
    const json_t *pattern = whole ? whole : json_object_get(application, "time_parts");
    struct matches matches;
    struct error ignored;
    if (!pattern || search(path, pattern, &matches, &ignored) < 0 || matches.count == 0)
        return NAN;
    return whole ? matches.last : matches.sum;
}
