#include "runtime/rows.h"

#include "base/draft.h"
#include "control/collect.h"
#include "report/trials.h"

#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static constexpr double findings_period_s = 60;

struct sheet {
    const struct governor *governor;
    struct table_writer writer;
    struct utsname system;
    struct path run, last_case;
};

/* Names this run on this node. Programs that follow each other in one launch share a job name. */
static struct path run_name(const struct launch *launch)
{
    return path_format("job%s-%lld%06ld-rank%d", launch->job, (long long)launch->started.tv_sec,
                       launch->started.tv_nsec / 1000, launch->first_rank);
}

static struct path file_of(const struct job *job, const char *ending)
{
    return path_format("%s/" ROWS_PREFIX "%s%s", job_path(job, job->settings.rows.text).text,
                       run_name(job->launch).text, ending);
}

static void write_trial(struct sheet *sheet, int socket, const struct sample *character,
                        double planned_caps, struct performance performance)
{
    const struct topology *topology = &sheet->governor->job->topology;
    struct trial trial = {{program_invocation_short_name, sheet->system.nodename,
                           topology->processor.name, topology->simulated},
                          sheet->run.text,
                          sheet->last_case.text,
                          .found_cap_w = sheet->governor->throttles[socket].found_w,
                          .planned_caps = planned_caps,
                          .performance = performance};
    features_compute(character, trial.features);
    trials_write(&sheet->writer, &trial);
}

static void write_relative(struct sheet *sheet, const struct finding *finding)
{
    struct performance performance = performance_missing();
    performance.cap_w = finding->cap_w;
    performance.seconds = finding->seconds;
    performance.power_w = finding->relative_power * finding->uncapped.power_w;
    performance.paces[PROGRESS_MARKS] = 1 / finding->relative_time;
    write_trial(sheet, finding->socket, &finding->uncapped, NAN, performance);
}

/* Findings are relative to the cap found, so each case begins with a row for that. */
static void write_finding(const struct finding *finding, void *context)
{
    struct sheet *sheet = context;
    const struct path name =
        path_format("%s-phase%d-socket%d", sheet->run.text, finding->phase, finding->socket);
    if (strcmp(name.text, sheet->last_case.text) != 0) {
        struct finding uncapped = *finding;
        uncapped.cap_w = sheet->governor->throttles[finding->socket].found_w;
        uncapped.seconds = NAN;
        uncapped.relative_time = uncapped.relative_power = 1;
        sheet->last_case = name;
        write_relative(sheet, &uncapped);
    }
    write_relative(sheet, finding);
}

static void write_collected(const struct collected *row, void *context)
{
    struct sheet *sheet = context;
    const struct path occasion =
        row->round ? path_format("%s-round%d", sheet->run.text, row->round)
                   : path_format("rank%d", sheet->governor->job->launch->first_rank);
    sheet->last_case = path_format("%s-x%d-socket%d", occasion.text, row->place, row->socket);
    write_trial(sheet, row->socket, row->character, row->planned_caps, row->performance);
}

static int make_directory(const struct job *job, struct error *error)
{
    return file_make_directories(job_path(job, job->settings.rows.text).text, error);
}

static int write_sheet(const struct job *job, const struct governor *governor, struct error *error)
{
    struct draft draft;
    if (make_directory(job, error) < 0 || draft_open(&draft, error) < 0)
        return -1;
    struct sheet sheet = {governor, {.out = draft.out}, .run = run_name(job->launch)};
    uname(&sheet.system);
    trials_write_header(&sheet.writer);
    if (governor->policy == &collect_policy)
        collect_list(governor->state, write_collected, &sheet);
    else
        governor->policy->list_findings(governor->state, write_finding, &sheet);
    const bool has_rows = sheet.last_case.text[0];
    return draft_close(&draft, has_rows ? file_of(job, ROWS_TRIALS).text : nullptr, error);
}

static int save(struct job *job, const struct governor *governor)
{
    struct error error;
    if (write_sheet(job, governor, &error) == 0)
        return 0;
    job_warn(job, "the training rows are not saved", error.text);
    return -1;
}

static void leave_note(struct job *job, const char *ending, const char *text)
{
    struct error error;
    if (make_directory(job, &error) < 0 ||
        file_replace(file_of(job, ending).text, text, strlen(text), &error) < 0)
        job_warn(job, "the training rows are not saved", error.text);
}

static void withdraw(struct job *job, const char *failure)
{
    if (failure)
        leave_note(job, ROWS_FAILED, failure);
    unlink(file_of(job, ROWS_RUNNING).text);
}

static void review_campaign(struct rows *rows, struct job *job, const struct governor *governor)
{
    if (!rows->announced)
        leave_note(job, ROWS_RUNNING, "");
    rows->announced = true;
    bool failed = !governor->state;
    if (!failed && collect_rounds_done(governor->state) > rows->rounds_saved) {
        rows->rounds_saved = collect_rounds_done(governor->state);
        failed = save(job, governor) < 0;
    }
    rows->closed = failed || collect_is_done(governor->state);
    if (rows->closed)
        withdraw(job, failed ? job->warning.text : nullptr);
}

static bool has_findings(const struct governor *governor)
{
    return governor->state && governor->policy->list_findings;
}

void rows_review(struct rows *rows, struct job *job, const struct governor *governor)
{
    if (!job->settings.rows.text[0] || rows->closed)
        return;
    if (job->settings.policy == POLICY_COLLECT) {
        review_campaign(rows, job, governor);
    } else if (has_findings(governor) && job_elapsed(job) >= rows->saved_at_s + findings_period_s) {
        rows->saved_at_s = job_elapsed(job);
        save(job, governor);
    }
}

void rows_save(struct job *job, const struct governor *governor)
{
    if (!job->settings.rows.text[0])
        return;
    if (has_findings(governor))
        save(job, governor);
    if (job->settings.policy != POLICY_COLLECT)
        return;
    struct error failure = job->warning;
    if (governor->state)
        error_set(&failure, "the job ended after %.1f s, before it was measured", job_elapsed(job));
    withdraw(job, access(file_of(job, ROWS_TRIALS).text, F_OK) == 0 ? nullptr : failure.text);
}
