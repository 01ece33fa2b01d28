#include "base/file.h"

#include "base/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= (int)sizeof path.text)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

struct path path_parent(const char *path)
{
    struct path copy = path_format("%s", path);
    return path_format("%s", dirname(copy.text));
}

ssize_t file_read_and_close(int file, char *text, size_t size)
{
    if (file < 0)
        return -1;
    ssize_t length = read(file, text, size - 1);
    close(file);
    if (length >= 0)
        text[length] = '\0';
    return length;
}

int file_read_text(const char *path, char *text, size_t size)
{
    ssize_t length = file_read_and_close(file_open(path, O_RDONLY), text, size);
    if (length > 0 && text[length - 1] == '\n')
        text[length - 1] = '\0';
    return length < 0 ? -1 : 0;
}

int file_read_number(const char *path, uint64_t *number)
{
    char text[32];
    char *end;
    if (file_read_text(path, text, sizeof text) < 0)
        return -1;
    *number = strtoull(text, &end, 10);
    if (end == text || text[0] == '-') {
        errno = EBADMSG;
        return -1;
    }
    return 0;
}

int file_above_stdio(int file)
{
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

int file_open(const char *path, int flags)
{
    return file_above_stdio(open(path, flags | O_CLOEXEC, 0666));
}

static int write_and_close(int file, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(file, bytes, size);
        if (written <= 0) {
            close(file);
            return -1;
        }
        bytes += written;
        size -= written;
    }
    return close(file);
}

int file_write_number(const char *path, uint64_t number)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%" PRIu64 "\n", number);
    int file = file_open(path, O_WRONLY);
    return file < 0 ? -1 : write_and_close(file, text, length);
}

int file_replace_by(const char *path, file_filler *fill, const void *context, struct error *error)
{
    /* Renaming over a device or a pipe would destroy it. */
    struct stat existing;
    if (stat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        int device = file_open(path, O_WRONLY);
        if (device < 0 || fill(device, context) < 0)
            return error_errno(error, "cannot write %s", path);
        return 0;
    }

    /* Likewise a link, such as /dev/stdout. Another user's may be a trap, so is not followed. */
    struct path target;
    if (lstat(path, &existing) == 0 && S_ISLNK(existing.st_mode) &&
        (existing.st_uid == geteuid() || existing.st_uid == 0) && realpath(path, target.text))
        path = target.text;

    /* mkstemp would ignore the umask, and process ids repeat across the nodes of a job. */
    uint32_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0)
        return error_errno(error, "cannot write %s", path);
    struct path draft = path_format("%s.%08" PRIx32 ".draft", path, unique);
    int file = file_open(draft.text, O_WRONLY | O_CREAT | O_EXCL);
    if (file < 0)
        return error_errno(error, "cannot write %s", path);
    if (fill(file, context) < 0 || rename(draft.text, path) < 0) {
        error_errno(error, "cannot write %s", path);
        unlink(draft.text);
        return -1;
    }
    return 0;
}

static int fill_with_bytes(int file, const void *context)
{
    const struct bytes *bytes = context;
    return write_and_close(file, bytes->data, bytes->size);
}

int file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
    return file_replace_by(path, fill_with_bytes, &(struct bytes){(char *)bytes, size}, error);
}

void file_list(const char *directory, const char *pattern, glob_t *paths)
{
    /* A user's directory may have a * or a [ in its name. */
    char literal[2 * PATH_MAX];
    size_t length = 0;
    for (; *directory && length + 2 < sizeof literal; directory++) {
        if (strchr("*?[\\", *directory))
            literal[length++] = '\\';
        literal[length++] = *directory;
    }
    *paths = (glob_t){};
    glob(path_format("%.*s/%s", (int)length, literal, pattern).text, 0, nullptr, paths);
}

int file_make_directories(const char *path, struct error *error)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return 0;
    const char *slash = strrchr(path, '/');
    if (errno == ENOENT && slash && slash > path) {
        if (file_make_directories(path_format("%.*s", (int)(slash - path), path).text, error) < 0)
            return -1;
        if (mkdir(path, 0777) == 0 || errno == EEXIST)
            return 0;
    }
    return error_errno(error, "cannot create %s", path);
}

static int remove_entry(const char *path, const struct stat *, [[maybe_unused]] int type,
                        struct FTW *)
{
    return remove(path);
}

int file_remove_tree(const char *path)
{
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
