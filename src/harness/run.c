#include "harness/run.h"

#include "base/clock.h"
#include "base/installation.h"
#include "harness/child.h"
#include "harness/evidence.h"
#include "harness/transcript.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct run run_at(const json_t *plan, const char *results_directory, struct slot slot)
{
    struct run run = {.plan = plan,
                      .application =
                          json_array_get(json_object_get(plan, "applications"), slot.application),
                      .variant = json_array_get(json_object_get(plan, "variants"), slot.variant),
                      .slot = slot};
    run.folder = path_format("runs/%s/%s/%d", json_text_at(run.application, "folder"),
                             json_text_at(run.variant, "folder"), slot.repeat + 1);
    run.directory = path_format("%s/%s", results_directory, run.folder.text);
    return run;
}

static struct path file_of(const struct run *run, const char *name)
{
    return path_format("%s/%s", run->directory.text, name);
}

static void add_word(json_t *words, const char *word)
{
    json_array_append_new(words, json_string(word));
}

/* Every launcher has its own way to pass variables to other nodes, but all can start env. */
static void add_env(json_t *words, const json_t *application)
{
    json_t *assignments;
    size_t i;
    add_word(words, "env");
    json_array_foreach (json_object_get(application, "environment"), i, assignments)
        json_array_extend(words, assignments);
}

static void add_simulator(json_t *words, const struct run *run)
{
    const char *workload = json_text_at(run->application, "simulate_as");
    const long long seed = (long long)json_measurement(run->plan, "seed");
    add_word(words, installation_path("bin/pcap-mpi").text);
    add_word(words, "simulate");
    json_array_append_new(words,
                          json_sprintf("--seed=%lld%03d%02d%03d", seed, run->slot.application,
                                       run->slot.variant, run->slot.repeat));
    if (*workload)
        json_array_append_new(words, json_sprintf("--workload=%s", workload));
    add_word(words, "--");
}

static json_t *preload_assignment()
{
    const char *others = getenv("LD_PRELOAD");
    if (others && strstr(others, "libpcap_mpi.so"))
        return json_sprintf("LD_PRELOAD=%s", others);
    return json_sprintf("LD_PRELOAD=%s%s%s", others ? others : "", others && *others ? ":" : "",
                        installation_path("lib/libpcap_mpi.so").text);
}

json_t *run_command(const struct run *run)
{
    json_t *words = json_array(), *value;
    const char *name;
    if (json_is_true(json_object_get(run->plan, "simulate")))
        add_simulator(words, run);
    json_array_extend(words, json_object_get(run->application, "launcher"));
    add_env(words, run->application);
    json_array_append_new(words, preload_assignment());
    json_object_foreach (json_object_get(run->variant, "settings"), name, value)
        json_array_append_new(words, json_sprintf("%s=%s", name, json_string_value(value)));
    json_array_append_new(words,
                          json_sprintf("PCAP_MPI_REPORT=%s", file_of(run, "report.json").text));
    json_array_extend(words, json_object_get(run->application, "command"));
    return words;
}

json_t *run_step_command(const json_t *application, const json_t *step)
{
    json_t *words = json_array();
    if (json_object_get(application, "environment"))
        add_env(words, application);
    json_array_extend(words, (json_t *)step);
    return words;
}

/* Takes over `words`. */
static enum ending execute(const json_t *application, json_t *words, const char *output,
                           struct error *why)
{
    const struct child child = {words, json_text_at(application, "directory"), output,
                                json_measurement(application, "timeout")};
    const enum ending ending = child_run(&child, why);
    json_decref(words);
    return ending;
}

static enum ending execute_steps(const json_t *application, const char *key, const char *output,
                                 struct error *why)
{
    const json_t *step;
    size_t i;
    json_array_foreach (json_object_get(application, key), i, step) {
        enum ending ending = execute(application, run_step_command(application, step), output, why);
        if (ending != ENDED_WELL) {
            error_set(why, "%s = %.80s: %s", key, json_string_value(json_array_get(step, 0)),
                      why->text);
            return ending;
        }
    }
    return ENDED_WELL;
}

static int find_program(const json_t *application, const char *key, struct error *error)
{
    const char *program = json_string_value(json_array_get(json_object_get(application, key), 0));
    if (child_can_start(program, json_text_at(application, "directory")))
        return 0;
    return error_set(error, "%s: there is no program %s", json_text_at(application, "name"),
                     program);
}

int run_prepare(const json_t *application, struct error *error)
{
    const char *scratch = json_text_at(application, "scratch");
    const struct path log = path_format("%s.txt", scratch), mark = path_format("%s.ready", scratch);
    if (find_program(application, "launcher", error) < 0)
        return -1;
    if (access(mark.text, F_OK) < 0) {
        file_remove_tree(scratch);
        unlink(log.text);
        if (file_make_directories(scratch, error) < 0)
            return -1;
        if (json_object_get(application, "prepare"))
            say("preparing %s", json_text_at(application, "name"));
        if (execute_steps(application, "prepare", log.text, error) != ENDED_WELL)
            return error_set(error, "%s: %s; see %s", json_text_at(application, "name"),
                             error->text, log.text);
        if (file_replace(mark.text, "", 0, error) < 0)
            return -1;
    }
    return find_program(application, "command", error);
}

json_t *run_record(const struct run *run, const char *status, const char *detail)
{
    return json_pack("{sO sO si ss so sI sn sn sn sn}", "application",
                     json_object_get(run->application, "name"), "variant",
                     json_object_get(run->variant, "name"), "repeat", run->slot.repeat + 1,
                     "status", status, "detail", json_text(detail), "ended",
                     (json_int_t)clock_wall(), "energy_j", "elapsed_s", "application_s", "report");
}

bool run_passed(const json_t *record)
{
    return strcmp(json_text_at(record, "status"), "passed") == 0;
}

static enum ending launch(const struct run *run, struct error *why)
{
    const struct path output = file_of(run, "output.txt"), steps = file_of(run, "steps.txt");
    enum ending ending = execute_steps(run->application, "before", steps.text, why);
    if (ending == ENDED_WELL)
        ending = execute(run->application, run_command(run), output.text, why);
    if (ending != ENDED_WELL)
        return ending;
    if (transcript_judge(output.text, run->application, why) < 0)
        return ENDED_BADLY;
    return execute_steps(run->application, "check", steps.text, why);
}

json_t *run_perform(const struct run *run, struct error *error)
{
    const double began = clock_now();
    file_remove_tree(run->directory.text);
    if (file_make_directories(run->directory.text, error) < 0)
        return nullptr;
    const enum ending ending = launch(run, error);
    if (ending == ENDED_BY_INTERRUPT)
        return nullptr;
    json_t *figures = ending == ENDED_WELL ? evidence_read(file_of(run, "report.json").text,
                                                           run->application, run->variant, error)
                                           : nullptr;
    const char *status = figures ? "passed" : ending == ENDED_BY_TIMEOUT ? "hung" : "failed";
    json_t *record = run_record(run, status, figures ? nullptr : error->text);
    if (figures) {
        const double own_s = transcript_seconds(file_of(run, "output.txt").text, run->application);
        json_object_update_new(record, figures);
        json_object_set_new(record, "application_s", json_measured(own_s));
        json_object_set_new(record, "report", json_sprintf("%s/report.json", run->folder.text));
    }
    json_object_set_new(record, "wall_s", json_measured(clock_now() - began));
    json_object_set_new(record, "command", run_command(run));
    return record;
}
