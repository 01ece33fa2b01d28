#include "campaign/store.h"

#include "base/draft.h"
#include "base/file.h"
#include "table/table.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

int store_read(struct trials *trials, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) < 0 ? errno == ENOENT : status.st_size == 0)
        return 0;
    if (trials_read(trials, path, error) < 0)
        return -1;
    /* Writing it back would drop any other column. */
    const struct table *table = trials->tables[trials->table_count - 1];
    for (int column = 0; column < table_columns(table); column++)
        if (!trials_have_column(table, column))
            return error_set(error, "cannot add to %s, as its column '%s' would be lost", path,
                             table_name(table, column));
    return 0;
}

/* Returns a descriptor that holds the lock. Whoever had it before may have replaced the file. */
static int lock(const char *path, struct error *error)
{
    for (;;) {
        struct stat held, named;
        const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0)
            return error_errno(error, "cannot write %s", path);
        if (flock(file, LOCK_EX) < 0 || fstat(file, &held) < 0 ||
            (stat(path, &named) == 0 && held.st_ino == named.st_ino))
            return file; /* Some parallel file systems have no locks. */
        close(file);
    }
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int write_both(const char *path, const struct trials *old, const struct trials *added,
                      struct error *error)
{
    struct draft draft;
    const char **runs = calloc(added->count, sizeof *runs);
    if (!runs || draft_open(&draft, error) < 0) {
        free(runs);
        return error_set(error, "cannot write %s: out of memory", path);
    }
    for (int i = 0; i < added->count; i++)
        runs[i] = added->rows[i].run;
    qsort(runs, added->count, sizeof *runs, compare_names);

    struct table_writer writer = {.out = draft.out};
    trials_write_header(&writer);
    for (const struct trial *row = old->rows; old->rows && row < old->rows + old->count; row++)
        if (!*row->run || !bsearch(&row->run, runs, added->count, sizeof *runs, compare_names))
            trials_write(&writer, row);
    for (int i = 0; i < added->count; i++)
        trials_write(&writer, &added->rows[i]);
    free(runs);
    return draft_close(&draft, path, error);
}

int store_add(const char *path, const struct trials *added, struct error *error)
{
    if (added->count == 0)
        return 0;
    const int held = lock(path, error);
    if (held < 0)
        return -1;
    struct trials old = {};
    const int result =
        store_read(&old, path, error) < 0 ? -1 : write_both(path, &old, added, error);
    trials_free(&old);
    close(held);
    return result;
}

/* A column whose name is misspelt would else vanish unseen. */
static int gather_table(struct trials *trials, const char *path, struct error *error)
{
    if (trials_read(trials, path, error) < 0)
        return -1;
    const struct table *table = trials->tables[trials->table_count - 1];
    for (int column = 0; column < table_columns(table); column++)
        if (!trials_have_column(table, column) && table_kind(table, column) != COLUMN_EMPTY)
            say("%s: column '%s' is left out, as trials have no such column", table_path(table),
                table_name(table, column));
    return 0;
}

int store_gather(struct trials *trials, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return gather_table(trials, path, error);
    glob_t files;
    int result = 0;
    file_list(path, ROWS_PREFIX "*" ROWS_TRIALS, &files);
    for (size_t i = 0; result == 0 && i < files.gl_pathc; i++)
        result = trials_read(trials, files.gl_pathv[i], error);
    globfree(&files);
    return result;
}
