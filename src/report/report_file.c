#include "report/report.h"

#include "base/file.h"
#include "report/outline.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int report_read_bytes(const char *path, struct bytes *bytes, struct error *error)
{
    if (bytes_read_file(path, (size_t)MAX_REPORT_MIB << 20, bytes) == 0)
        return 0;
    return errno == EFBIG ? error_set(error, "%s is larger than %d MiB", path, MAX_REPORT_MIB)
                          : error_errno(error, "cannot read %s", path);
}

json_t *report_read_json(const char *path, struct error *error)
{
    struct bytes bytes;
    if (report_read_bytes(path, &bytes, error) < 0)
        return nullptr;
    json_error_t syntax;
    json_t *document = json_loadb(bytes.data, bytes.size, 0, &syntax);
    free(bytes.data);
    if (!document)
        error_set(error, "%s: line %d: %s", path, syntax.line, syntax.text);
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
    return nullptr;
}

/* A node that is still running, or was killed, has a snapshot or else an empty marker. */
static int add_files(json_t **report, const char *directory, const char *pattern,
                     report_loader *load, struct error *error)
{
    glob_t files;
    file_list(directory, pattern, &files);
    int result = 0;
    for (size_t i = 0; i < files.gl_pathc && result == 0; i++) {
        struct stat status;
        if (stat(files.gl_pathv[i], &status) == 0 && status.st_size == 0)
            continue;
        json_t *part = (*report ? load : report_load)(files.gl_pathv[i], error);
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

json_t *report_gather(const char *directory, report_loader *load, struct error *error)
{
    json_t *report = nullptr;
    error_set(error, "%s is of a job that has not reached its first snapshot", directory);
    if (add_files(&report, directory, "node-*.json", load, error) < 0 ||
        add_files(&report, directory, "running/*.json", load, error) < 0) {
        json_decref(report);
        return nullptr;
    }
    json_object_del(report, OUTLINE_KEY);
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
    __fsetlocking(out, FSETLOCKING_BYCALLER);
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
        if (json_object_get(value, VERBATIM_KEY))
            fputs(json_text_at(value, VERBATIM_KEY), out);
        else
            failures += json_dumpf(value, out, style) < 0;
    }
    fputs("\n ]\n}\n", out);
    return !failures && !ferror(out);
}

char *report_text(const json_t *report)
{
    char *text = nullptr;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return nullptr;
    const bool printed = print(report, out);
    if (fclose(out) == 0 && printed)
        return text;
    free(text);
    return nullptr;
}

/* A copy in memory would double what a rank needs to merge a large job. */
static int print_and_close(int file, const void *report)
{
    enum { BUFFER_SIZE = 1 << 20 }; /* A parallel file system wants large writes. */
    FILE *out = fdopen(file, "w");
    if (!out) {
        close(file);
        return -1;
    }
    char *buffer = malloc(BUFFER_SIZE);
    setvbuf(out, buffer, _IOFBF, BUFFER_SIZE);
    const bool printed = print(report, out), closed = fclose(out) == 0;
    free(buffer);
    return printed && closed ? 0 : -1;
}

int report_save(const json_t *report, const char *path, struct error *error)
{
    return file_replace_by(path, print_and_close, report, error);
}
