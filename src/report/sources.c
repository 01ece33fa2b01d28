#include "report/sources.h"

#include "base/file.h"
#include "report/csv_result.h"
#include "report/curve.h"
#include "report/job_rows.h"
#include "report/report.h"
#include "report/site.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 8, BENCHMARK_STEPS = 80 };

struct sources {
    json_t *others;
    json_t *jobs;     /* as site_job makes them, so that a year of reports fits in memory */
    json_t *last_job; /* whole */
    bool from_directory;
};

/* A benchmark names the report of each typical run, relative to its own file. */
static void attach_power_curves(json_t *benchmark, const char *path)
{
    json_t *application, *result;
    size_t a, r;
    json_array_foreach (json_object_get(benchmark, "applications"), a, application) {
        json_array_foreach (json_object_get(application, "results"), r, result) {
            const char *name = json_text_at(result, "report");
            struct error error;
            const struct path place =
                path_format("%.*s%s", (int)(basename(path) - path), path, name);
            json_t *report = *name ? report_load(place.text, &error) : nullptr;
            double watts[BENCHMARK_STEPS];
            if (report && report_power_curve(report, watts, BENCHMARK_STEPS) == 0) {
                json_t *curve = json_array();
                for (int i = 0; i < BENCHMARK_STEPS; i++)
                    json_array_append_new(curve, json_measured(watts[i]));
                json_object_set_new(result, "curve",
                                    json_pack("{sO? so}", "elapsed_s",
                                              json_object_get(report, "elapsed_s"), "power_w",
                                              curve));
            } else if (*name && !report) {
                say("%s; its power graph is left out", error.text);
            }
            json_decref(report);
        }
    }
}

/* Takes over `result`, which is null if loading has failed. */
static int take(struct sources *sources, json_t *result, const char *path, bool named,
                struct error *error)
{
    if (!result)
        return -1;
    if (report_is_job(result)) {
        json_array_append_new(sources->jobs, site_job(result, path));
        json_decref(sources->last_job);
        sources->last_job = result;
        return 0;
    }
    const char *kind = json_text_at(result, "kind");
    const bool is_benchmark = strcmp(kind, "benchmark") == 0;
    if (json_measurement(result, "format") > REPORT_FORMAT)
        error_set(error, "%s was written by a newer pcap-mpi", path);
    else if (!*kind || !(named || is_benchmark))
        error_set(error, "%s is not %s", path, named ? "a result of pcap-mpi" : "a job's report");
    else {
        if (is_benchmark)
            attach_power_curves(result, path);
        json_object_set_new(result, "file", json_text(path));
        json_array_append_new(sources->others, result);
        return 0;
    }
    json_decref(result);
    return -1;
}

static bool holds_parts(const char *path)
{
    return fnmatch("*.parts", path, 0) == 0 || fnmatch("*.parts-[0-9]*", basename(path), 0) == 0;
}

static int add(struct sources *sources, const char *path, int depth, struct error *error);

static int add_directory(struct sources *sources, const char *path, int depth, struct error *error)
{
    const struct path benchmark = path_format("%s/results.json", path);
    if (holds_parts(path))
        return take(sources, report_gather(path, report_load, error), path, false, error);
    if (access(benchmark.text, F_OK) == 0 && access(path_format("%s/runs", path).text, F_OK) == 0)
        return add(sources, benchmark.text, depth, error);
    if (depth == MAX_DEPTH)
        return error_set(error, "%s is more than %d directories deep", path, MAX_DEPTH);
    if (access(path, R_OK | X_OK) < 0)
        return error_errno(error, "cannot read %s", path);

    sources->from_directory = true;
    glob_t entries;
    file_list(path, "*", &entries);
    for (size_t i = 0; i < entries.gl_pathc; i++) {
        const char *entry = entries.gl_pathv[i];
        struct stat status;
        const bool is_directory = lstat(entry, &status) == 0 && S_ISDIR(status.st_mode);
        if ((is_directory || fnmatch("*.json", entry, 0) == 0) &&
            add(sources, entry, depth + 1, error) < 0)
            say("%s; it is left out", error->text);
    }
    globfree(&entries);
    return 0;
}

/* A killed job of several nodes leaves REPORT.JOB.parts in place of REPORT. */
static json_t *load_file(const char *path, struct error *error)
{
    if (fnmatch("*.csv", path, FNM_CASEFOLD) == 0)
        return csv_result_load(path, error);
    if (access(path, F_OK) == 0)
        return report_read_json(path, error);
    error_errno(error, "cannot read %s", path);
    const char *name = basename(path);
    glob_t parts;
    file_list(name > path ? path_format("%.*s", (int)(name - path - 1), path).text : ".",
              path_format("%s.*.parts", name).text, &parts);
    json_t *report =
        parts.gl_pathc == 1 ? report_gather(parts.gl_pathv[0], report_load, error) : nullptr;
    if (parts.gl_pathc > 1)
        error_set(error, "%zu unfinished jobs were to write %s; name one, such as %s",
                  parts.gl_pathc, path, parts.gl_pathv[0]);
    globfree(&parts);
    return report;
}

static int add(struct sources *sources, const char *path, int depth, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return add_directory(sources, path, depth, error);
    return take(sources, load_file(path, error), path, depth == 0, error);
}

static struct path without_final_slashes(const char *path)
{
    int length = (int)strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    return path_format("%.*s", length, path);
}

/* Nothing shows them, and they would be a quarter of a large job's page. */
static void drop_features(json_t *job)
{
    json_t *node, *socket;
    size_t n, s;
    json_array_foreach (json_object_get(job, "nodes"), n, node)
        json_array_foreach (json_object_get(node, "sockets"), s, socket)
            json_object_del(socket, "features");
}

static void add_jobs(struct sources *sources)
{
    json_t *job = sources->last_job;
    if (sources->from_directory || json_array_size(sources->jobs) > 1) {
        json_array_insert_new(sources->others, 0, site_total(sources->jobs));
    } else {
        json_object_set_new(job, "kind", json_string("job"));
        json_object_set_new(job, "reasons", job_reason_rows(job));
        drop_features(job);
        json_array_insert(sources->others, 0, job);
    }
}

json_t *sources_load(char *const paths[], int count, struct error *error)
{
    struct sources sources = {.others = json_array(), .jobs = json_array()};
    int result = 0;
    for (int i = 0; i < count && result == 0; i++)
        result = add(&sources, without_final_slashes(paths[i]).text, 0, error);
    if (result == 0 && sources.last_job)
        add_jobs(&sources);
    if (result == 0 && json_array_size(sources.others) == 0)
        result = error_set(error, "there is no report in %s", paths[0]);
    json_decref(sources.jobs);
    json_decref(sources.last_job);
    if (result == 0)
        return sources.others;
    json_decref(sources.others);
    return nullptr;
}
