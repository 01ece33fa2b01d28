#include "report/publication.h"

#include "report/outline.h"
#include "report/report.h"
#include "report/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_NAMESAKES = 100000 };

static bool is_directory(const char *path)
{
    struct stat status;
    return path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

static struct path marker(const struct publication *publication)
{
    return path_format("%s/running/%d.json", publication->parts.text, publication->first_rank);
}

static int create_empty(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file < 0 ? -1 : close(file);
}

static void make_parent(const char *path)
{
    struct error ignored; /* Writing the file will fail, and say why. */
    file_make_directories(path_parent(path).text, &ignored);
}

void publication_open(struct publication *publication, const char *setting, const char *directory,
                      const char *job, int first_rank, bool whole_job)
{
    *publication = (struct publication){.first_rank = first_rank};
    if (strcasecmp(setting, "none") == 0)
        return;
    struct path place =
        setting[0] == '/' ? path_format("%s", setting) : path_format("%s/%s", directory, setting);
    if (!place.text[0])
        return;
    publication->may_replace = !is_directory(place.text);
    const char *slash = place.text[strlen(place.text) - 1] == '/' ? "" : "/";
    publication->report = publication->may_replace
                              ? place
                              : path_format("%s%spcap-mpi-%s.json", place.text, slash, job);
    if (whole_job || !publication->report.text[0])
        return;
    publication->parts = path_format("%s.%s.parts", publication->report.text, job);
    /* A node that has finished already may remove the directory between our two steps. */
    for (int attempt = 0;
         attempt < 3 && create_empty(marker(publication).text) < 0 && errno == ENOENT; attempt++)
        make_parent(marker(publication).text);
}

/* Programs run one after another in a launch share the job's name, so they get -2, -3, ... */
static struct path claim_name(const struct publication *publication)
{
    const char *first = publication->report.text;
    struct path name = publication->report;
    for (int n = 2; !publication->may_replace && n < MAX_NAMESAKES && create_empty(name.text) < 0 &&
                    errno == EEXIST;
         n++)
        name = path_format("%.*s-%d.json", (int)(strlen(first) - strlen(".json")), first, n);
    return name;
}

void publication_snapshot(struct publication *publication, const char *text)
{
    struct error ignored; /* The job's end will meet the same failure, and tell it. */
    struct stat status;
    if (publication->parts.text[0]) {
        file_replace(marker(publication).text, text, strlen(text), &ignored);
        return;
    }
    /* A pipe or a terminal gets the final report alone. */
    if (!publication->report.text[0] ||
        (lstat(publication->report.text, &status) == 0 && !S_ISREG(status.st_mode)))
        return;
    make_parent(publication->report.text);
    publication->report = claim_name(publication);
    publication->may_replace = true;
    file_replace(publication->report.text, text, strlen(text), &ignored);
}

static int publish(const struct publication *publication, json_t *report)
{
    struct error error;
    make_parent(publication->report.text);
    /* Where MPI_Finalize is no barrier, nodes that were quicker may have reported without us. */
    bool incomplete = json_measurement(report, "ranks_seen") < json_measurement(report, "ranks");
    json_t *earlier = incomplete ? report_load(publication->report.text, &error) : nullptr;
    bool joins = earlier && report_lacks(earlier, report);
    if (joins) {
        report_add(report, earlier);
        report_total(report);
    }
    json_decref(earlier);

    struct path name = joins ? publication->report : claim_name(publication);
    int result = report_save(report, name.text, &error);
    summary_print(report, result == 0 ? name.text : nullptr);
    if (result < 0)
        say("%s", error.text);
    if (result < 0 && !publication->may_replace && !joins)
        unlink(name.text);
    return result;
}

/* Removal may be cut short, and what is left must not pass for a killed job. So it is hidden. */
static void discard(const char *parts)
{
    const char *name = basename(parts);
    const struct path hidden = path_format("%.*s.%s", (int)(name - parts), parts, name);
    file_remove_tree(rename(parts, hidden.text) == 0 ? hidden.text : parts);
}

static void merge(const struct publication *publication)
{
    /* Of several nodes that try, the one whose rename succeeds does it. */
    struct path claimed = path_format("%s-%d", publication->parts.text, publication->first_rank);
    if (rename(publication->parts.text, claimed.text) < 0)
        return;
    struct error error;
    json_t *report = report_gather(claimed.text, outline_load, &error);
    if (!report) {
        say("%s; the nodes' reports stay in %s", error.text, claimed.text);
        return;
    }
    if (publish(publication, report) == 0)
        discard(claimed.text);
    json_decref(report);
}

/* A part's name tells how many ranks it covers, so counting them reads no file. */
static double ranks_handed_in(const struct publication *publication)
{
    glob_t parts;
    double total = 0;
    file_list(publication->parts.text, "node-*.json", &parts);
    for (size_t i = 0; i < parts.gl_pathc; i++) {
        int ranks = 0;
        sscanf(basename(parts.gl_pathv[i]), "node-%*d+%d", &ranks);
        total += ranks;
    }
    globfree(&parts);
    return total;
}

static int hand_in(struct publication *publication, json_t *part, struct error *error)
{
    struct path path = path_format("%s/node-%d+%.0f.json", publication->parts.text,
                                   publication->first_rank, json_measurement(part, "ranks_seen"));
    make_parent(path.text);
    outline_add(part);
    int result = report_save(part, path.text, error);
    unlink(marker(publication).text);
    bool last =
        rmdir(path_format("%s/running", publication->parts.text).text) == 0 || errno == ENOENT;
    if (last && ranks_handed_in(publication) >= json_measurement(part, "ranks"))
        merge(publication);
    else
        publication->owes_merge = last;
    return result;
}

void publication_submit(struct publication *publication, json_t *part)
{
    struct error error;
    const bool speaks = publication->first_rank == 0;
    if (!publication->report.text[0]) {
        if (speaks)
            summary_print(part, nullptr);
    } else if (!publication->parts.text[0]) {
        publish(publication, part);
    } else if (hand_in(publication, part, &error) < 0 && speaks) {
        summary_print(part, nullptr);
        say("%s", error.text);
    }
}

void publication_close(struct publication *publication)
{
    if (publication->owes_merge && rmdir(publication->parts.text) < 0)
        merge(publication);
}
