#include "harness/ledger.h"

#include "harness/saving.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

static struct path file_in(const struct ledger *ledger, const char *name)
{
    return path_format("%s/%s", ledger->directory, name);
}

static struct path record_path(const struct ledger *ledger, struct slot slot)
{
    return path_format("%s/run.json", run_at(ledger->plan, ledger->directory, slot).directory.text);
}

static size_t count_files(const struct ledger *ledger, const char *pattern)
{
    glob_t files;
    file_list(ledger->directory, pattern, &files);
    const size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

static bool has_passed_runs(const struct ledger *ledger)
{
    glob_t files;
    bool any = false;
    file_list(ledger->directory, "runs/*/*/*/run.json", &files);
    for (size_t i = 0; i < files.gl_pathc && !any; i++) {
        json_t *record = json_load_file(files.gl_pathv[i], 0, nullptr);
        any = run_passed(record);
        json_decref(record);
    }
    globfree(&files);
    return any;
}

/* What must stay the same for old and new runs to be comparable. */
static json_t *essence(const json_t *plan)
{
    json_t *copy = json_deep_copy(plan), *member;
    size_t i;
    json_object_del(copy, "repeats");
    json_array_foreach (json_object_get(copy, "applications"), i, member)
        json_object_del(member, "timeout");
    json_array_foreach (json_object_get(copy, "variants"), i, member)
        json_object_del(member, "budget_percent");
    return copy;
}

/* Names the first thing that differs, such as " applications BT command". */
static void describe_change(json_t *before, json_t *now, struct error *where)
{
    const char *key;
    json_t *value;
    size_t i;
    json_object_foreach (now, key, value) {
        if (!json_equal(value, json_object_get(before, key))) {
            error_set(where, "%s %s", where->text, key);
            describe_change(json_object_get(before, key), value, where);
            return;
        }
    }
    json_array_foreach (now, i, value) {
        if (json_is_object(value) && !json_equal(value, json_array_get(before, i))) {
            error_set(where, "%s '%s'", where->text, json_text_at(value, "name"));
            describe_change(json_array_get(before, i), value, where);
            return;
        }
    }
}

static int adopt_plan(const struct ledger *ledger, struct error *error)
{
    const struct path path = file_in(ledger, "plan.json");
    json_t *stored = json_load_file(path.text, 0, nullptr);
    json_t *before = essence(stored), *now = essence(ledger->plan);
    const bool ours = json_object_get(stored, "variants") && json_object_get(stored, "simulate");
    const bool same = json_equal(before, now);
    struct error where = {""};
    describe_change(before, now, &where);
    json_decref(stored);
    json_decref(before);
    json_decref(now);

    if (!ours && count_files(ledger, "*") > 0)
        return error_set(error, "%s holds other files; choose another directory with -o",
                         ledger->directory);
    if (!same && has_passed_runs(ledger))
        return error_set(error,
                         "%s holds runs of another plan (changed:%s); repeat the first command, or "
                         "choose another directory with -o",
                         ledger->directory, where.text);
    if (!same) {
        file_remove_tree(file_in(ledger, "runs").text);
        file_remove_tree(file_in(ledger, "scratch").text);
    }
    return save_document(ledger->plan, write_json, path.text, error);
}

static int claim(struct ledger *ledger, struct error *error)
{
    if (file_make_directories(ledger->directory, error) < 0)
        return -1;
    ledger->lock = open(ledger->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (ledger->lock < 0)
        return error_errno(error, "cannot open %s", ledger->directory);
    /* Some parallel file systems have no locks, and that must not stop us. */
    if (flock(ledger->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(error, "another benchmark is running in %s", ledger->directory);
    return adopt_plan(ledger, error);
}

int ledger_open(struct ledger *ledger, const json_t *plan, const char *directory,
                struct error *error)
{
    *ledger = (struct ledger){plan, directory, schedule_create(plan), json_array(), -1};
    const struct schedule *schedule = &ledger->schedule;
    if (!schedule->slots)
        return error_set(error, "out of memory");
    if (claim(ledger, error) < 0)
        return -1;
    for (int i = 0; i < schedule->count; i++)
        json_array_append_new(ledger->records, json_null());
    for (int i = 0; i < schedule->count; i++) {
        json_t *record = json_load_file(record_path(ledger, schedule->slots[i]).text, 0, nullptr);
        json_object_del(record, "command");
        json_array_set_new(ledger->records, schedule_index(schedule, schedule->slots[i]), record);
    }
    return 0;
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->lock >= 0)
        close(ledger->lock);
    json_decref(ledger->records);
    free(ledger->schedule.slots);
}

json_t *ledger_record(const struct ledger *ledger, struct slot slot)
{
    json_t *record = json_array_get(ledger->records, schedule_index(&ledger->schedule, slot));
    return json_is_object(record) ? record : nullptr;
}

int ledger_keep(struct ledger *ledger, struct slot slot, json_t *record, struct error *error)
{
    const struct path path = record_path(ledger, slot);
    json_array_set_new(ledger->records, schedule_index(&ledger->schedule, slot),
                       record ? record : json_null());
    if (!record)
        return unlink(path.text) < 0 ? error_errno(error, "cannot remove %s", path.text) : 0;
    if (file_make_directories(run_at(ledger->plan, ledger->directory, slot).directory.text,
                              error) ||
        save_document(record, write_json, path.text, error) < 0)
        return -1;
    json_object_del(record, "command");
    return 0;
}
