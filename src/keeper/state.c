#include "keeper/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

int state_make_directory(const char *sysroot, struct error *error)
{
    mode_t before = umask(0022);
    int result = file_make_directories(path_format("%s" STATE_DIRECTORY, sysroot).text, error);
    umask(before);
    return result;
}

int state_check_private(const char *sysroot, struct error *error)
{
    struct path directory = path_format("%s" STATE_DIRECTORY, sysroot);
    struct stat status;
    if (stat(directory.text, &status) < 0)
        return error_errno(error, "cannot use %s", directory.text);
    if (status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(error, "the root keeper will not use %s while others may write it",
                         directory.text);
    return 0;
}

int state_open(const char *path, int flags, mode_t mode)
{
    mode_t before = umask(0);
    int file = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, mode);
    umask(before);
    return file;
}

int state_read(const char *path, char *text, size_t size)
{
    return file_read_and_close(state_open(path, O_RDONLY, 0), text, size) < 0 ? -1 : 0;
}

static struct path draft_of(const char *path)
{
    return path_format("%s.draft", path);
}

int state_replace(const char *path, const char *text, size_t size, mode_t mode, struct error *error)
{
    const struct path draft = draft_of(path);
    unlink(draft.text);
    int file = state_open(draft.text, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (file < 0)
        return error_errno(error, "cannot write %s", path);
    errno = ENOSPC; /* which a short write means, but does not say */
    ssize_t written = write(file, text, size);
    if (close(file) == 0 && written == (ssize_t)size && rename(draft.text, path) == 0)
        return 0;
    error_errno(error, "cannot write %s", path);
    unlink(draft.text);
    return -1;
}

void state_remove(const char *path)
{
    unlink(draft_of(path).text);
    unlink(path);
}
