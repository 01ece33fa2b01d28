#include "runtime/rows.h"

#include "report/trials.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

struct rows {
    const struct governor *governor;
    struct table_writer writer;
    struct path run; /* names this run on this node */
    int count;
};

static void write_finding(const struct finding *finding, void *context)
{
    struct rows *rows = context;
    const struct topology *topology = &rows->governor->job->topology;
    struct utsname system;
    uname(&system);
    const struct path case_name =
        path_format("%s-phase%d-socket%d", rows->run.text, finding->phase, finding->socket);
    const struct trial trial = {
        .application = program_invocation_short_name,
        .host = system.nodename,
        .cpu = topology->processor.name,
        .simulated = topology->simulated,
        .case_name = case_name.text,
        .character = finding->uncapped,
        .found_cap_w = rows->governor->throttles[finding->socket].found_w,
        .cap_w = finding->cap_w,
        .seconds = finding->seconds,
        .power_w = finding->relative_power * finding->uncapped.power_w,
        .instructions_per_s = NAN,
        .pace = 1 / finding->relative_time,
    };
    trials_write(&rows->writer, &trial);
    rows->count++;
}

static int save(const struct job *job, const struct governor *governor, struct error *error)
{
    char *text = NULL;
    size_t size = 0;
    struct rows rows = {governor,
                        {.out = open_memstream(&text, &size)},
                        .run = path_format("%s-%lld-%d", job->launch->job, (long long)time(NULL),
                                           job->launch->first_rank)};
    if (!rows.writer.out)
        return error_set(error, "out of memory");
    trials_write_header(&rows.writer);
    governor->policy->list_findings(governor->state, write_finding, &rows);
    int result = fclose(rows.writer.out) == 0 ? 0 : error_set(error, "out of memory");

    const struct path directory = job_path(job, job->settings.rows.text);
    const struct path file = path_format("%s/pcap-mpi-%s.csv", directory.text, rows.run.text);
    if (result == 0 && rows.count > 0 &&
        (file_make_directories(directory.text, error) < 0 ||
         file_replace(file.text, text, size, error) < 0))
        result = -1;
    free(text);
    return result;
}

void rows_save(struct job *job, const struct governor *governor)
{
    struct error error;
    if (job->settings.rows.text[0] && governor->state && governor->policy->list_findings &&
        save(job, governor, &error) < 0)
        job_warn(job, "the training rows are not saved", error.text);
}
