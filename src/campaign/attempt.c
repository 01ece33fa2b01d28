#include "campaign/attempt.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupts.h"
#include "campaign/launcher.h"
#include "report/trials.h"

#include <math.h>
#include <stdlib.h>

/* A parallel file system should not be asked too often, nor a finished job left to run on. */
static constexpr double looks_a_run = 200;
static constexpr double shortest_wait_s = 0.02;

static constexpr double suspicious_silence_s = 120;
static constexpr double grace_s = 30;

/* Whether a node has left such a file; its text goes to `note`, if that is not null. */
static bool has_file(const char *directory, const char *ending, struct error *note)
{
    glob_t files;
    file_list(directory, path_format(ROWS_PREFIX "*%s", ending).text, &files);
    const bool found = files.gl_pathc > 0;
    if (found && note && file_read_text(files.gl_pathv[0], note->text, sizeof note->text) < 0)
        error_errno(note, "cannot read %s", files.gl_pathv[0]);
    globfree(&files);
    return found;
}

/* A node saves its trials, or its failure, before it takes its mark away; so look in this order. */
bool attempt_is_finished(const char *directory)
{
    return has_file(directory, ROWS_TRIALS, nullptr) &&
           !has_file(directory, ROWS_RUNNING, nullptr) &&
           !has_file(directory, ROWS_FAILED, nullptr);
}

static int interrupted(struct error *error)
{
    return error_set(error, "interrupted; the same command resumes the campaign");
}

static int explain(const struct attempt *attempt, const struct subprocess *launcher,
                   struct error *error)
{
    if (has_file(attempt->directory, ROWS_FAILED, error))
        error_set(error, "%s (a run needs about %.0f s)", error->text, ceil(attempt->expected_s));
    else if (launcher->status || has_file(attempt->directory, ROWS_RUNNING, nullptr))
        error_set(error, "%s ended with status %d before it was measured", attempt->command[0],
                  launcher->status);
    else
        error_set(error, "no rank reported: the command must start a dynamically linked MPI "
                         "program, on nodes that share the output's directory");
    return error_set(error, "%s; see %s", error->text, attempt->log);
}

static int follow(const struct attempt *attempt, struct subprocess *launcher, struct error *error)
{
    const double wait_s = fmax(shortest_wait_s, fmin(attempt->expected_s / looks_a_run, 2));
    double began = NAN, suspect_at = clock_now() + suspicious_silence_s, shown = 0;
    for (;;) {
        const bool ended = subprocess_has_ended(launcher);
        if (attempt_is_finished(attempt->directory))
            break;
        if (ended || has_file(attempt->directory, ROWS_FAILED, nullptr))
            return explain(attempt, launcher, error);
        if (isnan(began) && has_file(attempt->directory, ROWS_RUNNING, nullptr))
            began = clock_now();
        if (isnan(began) && clock_now() > suspect_at) {
            say("no rank has reported in %s yet; still waiting", attempt->directory);
            suspect_at = INFINITY;
        }
        if (!isnan(began)) {
            const double share = fmin((clock_now() - began) / attempt->expected_s, 0.99);
            progress_add(attempt->progress, share - shown);
            shown = share;
        }
        subprocess_wait(launcher, wait_s);
        if (interrupts_noted().count)
            return interrupted(error);
    }
    progress_add(attempt->progress, 1 - shown);
    return 0;
}

int attempt_make(const struct attempt *attempt, struct error *error)
{
    if (interrupts_catch(error) < 0)
        return -1;
    if (interrupts_noted().count)
        return interrupted(error);
    struct subprocess launcher;
    setenv("PCAP_MPI_ROWS", attempt->directory, true);
    if (file_make_directories(attempt->directory, error) < 0 ||
        launcher_start(&launcher, attempt->command, attempt->directory, attempt->log, error) < 0)
        return -1;
    const int result = follow(attempt, &launcher, error);
    subprocess_end(&launcher, grace_s);
    return result;
}
