#include "report/report.h"

#include "base/bytes.h"
#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

json_t *report_read_json(const char *path, struct error *error)
{
    struct bytes bytes;
    if (bytes_read_file(path, (size_t)MAX_REPORT_MIB << 20, &bytes) < 0) {
        if (errno == EFBIG)
            error_set(error, "%s is larger than %d MiB", path, MAX_REPORT_MIB);
        else
            error_errno(error, "cannot read %s", path);
        return NULL;
    }
    json_error_t syntax;
    json_t *document = json_loadb(bytes.data, bytes.size, 0, &syntax);
    free(bytes.data);
    if (!document)
        error_set(error, "%s:%d: %s", path, syntax.line, syntax.text);
    return document;
}

bool report_is_job(const json_t *document)
{
    return json_measurement(document, "format") == REPORT_FORMAT &&
           json_array_size(json_object_get(document, "nodes")) > 0;
}

json_t *report_load(const char *path, struct error *error)
{
    json_t *report = report_read_json(path, error);
    if (!report || report_is_job(report))
        return report;
    error_set(error, "%s is not a report of format %d", path, REPORT_FORMAT);
    json_decref(report);
    return NULL;
}

/* A node that is still running, or was killed, has a snapshot or else an empty marker. */
static int add_files(json_t **report, const char *directory, const char *pattern,
                     struct error *error)
{
    glob_t files;
    file_list(directory, pattern, &files);
    int result = 0;
    for (size_t i = 0; i < files.gl_pathc && result == 0; i++) {
        struct stat status;
        if (stat(files.gl_pathv[i], &status) == 0 && status.st_size == 0)
            continue;
        json_t *part = report_load(files.gl_pathv[i], error);
        if (!part)
            result = -1;
        else if (*report)
            report_add(*report, part);
        else
            *report = json_incref(part);
        json_decref(part);
    }
    globfree(&files);
    return result;
}

json_t *report_gather(const char *directory, struct error *error)
{
    json_t *report = NULL;
    error_set(error, "%s is of a job that has not reached its first snapshot", directory);
    if (add_files(&report, directory, "node-*.json", error) < 0 ||
        add_files(&report, directory, "running/*.json", error) < 0) {
        json_decref(report);
        return NULL;
    }
    if (report)
        report_total(report);
    return report;
}

/* The job's figures get a line each, and so does each node. */
static bool print(const json_t *report, FILE *out)
{
    const size_t style = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(7);
    int failures = 0;
    const char *key;
    const json_t *value;
    size_t i;
    fputs("{\n", out);
    json_object_foreach ((json_t *)report, key, value) {
        if (strcmp(key, "nodes") != 0) {
            fprintf(out, " \"%s\": ", key);
            failures += json_dumpf(value, out, style) < 0;
            fputs(",\n", out);
        }
    }
    fputs(" \"nodes\": [", out);
    json_array_foreach (json_object_get(report, "nodes"), i, value) {
        fputs(i ? ",\n  " : "\n  ", out);
        failures += json_dumpf(value, out, style) < 0;
    }
    fputs("\n ]\n}\n", out);
    return !failures && !ferror(out);
}

char *report_text(const json_t *report)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    __fsetlocking(out, FSETLOCKING_BYCALLER);
    const bool printed = print(report, out);
    if (fclose(out) == 0 && printed)
        return text;
    free(text);
    return NULL;
}

int report_save(const json_t *report, const char *path, struct error *error)
{
    char *text = report_text(report);
    if (!text)
        return error_set(error, "cannot write %s: out of memory", path);
    int result = file_replace(path, text, strlen(text), error);
    free(text);
    return result;
}

static double first_rank(const json_t *node)
{
    return json_measurement(node, "first_rank");
}

bool report_lacks(const json_t *report, const json_t *part)
{
    const json_t *newcomer = json_array_get(json_object_get(part, "nodes"), 0), *node;
    size_t i;
    json_array_foreach (json_object_get(report, "nodes"), i, node)
        if (first_rank(node) == first_rank(newcomer))
            return false;
    return strcmp(json_text_at(report, "job"), json_text_at(part, "job")) == 0 &&
           json_measurement(report, "ranks_seen") + json_measurement(part, "ranks_seen") <=
               json_measurement(report, "ranks");
}

void report_add(json_t *report, const json_t *part)
{
    json_array_extend(json_object_get(report, "nodes"), json_object_get(part, "nodes"));
}

static json_t *pack_estimate(struct estimate estimate)
{
    if (isnan(estimate.percent))
        return json_null();
    return json_pack("{so so so so}", "percent", json_measured(estimate.percent), "low",
                     json_measured(estimate.low), "high", json_measured(estimate.high), "weight",
                     json_measured(estimate.weight));
}

void report_put_outcome(json_t *object, const struct outcome *outcome)
{
    json_object_set_new(object, "saving", pack_estimate(outcome->saving));
    json_object_set_new(object, "node_saving", pack_estimate(outcome->node_saving));
    json_object_set_new(object, "slowdown", pack_estimate(outcome->slowdown));
    json_object_set_new(object, "status", json_text(outcome->status));
}

static struct estimate unpack_estimate(const json_t *object, const char *key)
{
    const json_t *estimate = json_object_get(object, key);
    return (struct estimate){json_measurement(estimate, "percent"),
                             json_measurement(estimate, "low"), json_measurement(estimate, "high"),
                             fmax(0, json_measurement(estimate, "weight"))};
}

struct outcome report_outcome(const json_t *object)
{
    struct outcome outcome = {unpack_estimate(object, "saving"),
                              unpack_estimate(object, "node_saving"),
                              unpack_estimate(object, "slowdown"), ""};
    snprintf(outcome.status, sizeof outcome.status, "%s", json_text_at(object, "status"));
    return outcome;
}

static void total_outcomes(json_t *report, const json_t *nodes)
{
    struct outcome total = outcome_missing();
    bool any = false;
    const json_t *node;
    size_t i;
    json_array_foreach (nodes, i, node) {
        const struct outcome own = report_outcome(node);
        total = outcome_combine(&total, &own);
        any |= json_object_get(node, "saving") != NULL;
    }
    if (any)
        report_put_outcome(report, &total);
}

void report_total(json_t *report)
{
    json_t *nodes = json_object_get(report, "nodes"), *node;
    json_sort(nodes, "first_rank", ASCENDING);
    double ranks = 0, elapsed_s = 0, energy_j = 0, waiting_ranks = 0;
    bool simulated = false, estimated = false, finished = true;
    size_t i;
    json_array_foreach (nodes, i, node) {
        ranks += json_measurement(node, "ranks");
        elapsed_s = fmax(elapsed_s, json_measurement(node, "elapsed_s"));
        energy_j += json_measurement(node, "energy_j");
        waiting_ranks += json_measurement(node, "mpi_share") * json_measurement(node, "ranks");
        simulated |= json_is_true(json_object_get(node, "simulated"));
        finished &= !json_is_false(json_object_get(node, "finished"));
        estimated |= json_is_true(json_object_get(node, "estimated"));
    }
    json_object_set_new(report, "ranks_seen", json_integer(llround(ranks)));
    json_object_set_new(report, "finished", json_boolean(finished));
    json_object_set_new(report, "elapsed_s", json_measured(elapsed_s));
    json_object_set_new(report, "energy_j", json_measured(energy_j));
    json_object_set_new(report, "mpi_share", json_measured(waiting_ranks / ranks));
    json_object_set_new(report, "simulated", json_boolean(simulated));
    json_object_set_new(report, "estimated", json_boolean(estimated));
    total_outcomes(report, nodes);

    /* Last, so that whoever opens the file sees the job's figures first. */
    json_incref(nodes);
    json_object_del(report, "nodes");
    json_object_set_new(report, "nodes", nodes);
}
