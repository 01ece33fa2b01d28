/* Paths and small files. */
#pragma once

#include "base/error.h"

#include <glob.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct path {
    char text[PATH_MAX];
};

/* A path too long to fit comes back empty, which names no file. */
[[gnu::format(printf, 1, 2)]] struct path path_format(const char *format, ...);

/* The directory in which a path lies, as dirname(1) gives it. */
struct path path_parent(const char *path);

/* Reads up to size - 1 bytes as a string, and gives its length. `file` may be a failed open's. */
ssize_t file_read_and_close(int file, char *text, size_t size);

/* Reads up to size - 1 bytes as a string, less the final newline. On failure errno tells why. */
int file_read_text(const char *path, char *text, size_t size);

/* The decimal number in a sysfs attribute. On failure errno tells why. */
int file_read_number(const char *path, uint64_t *number);
int file_write_number(const char *path, uint64_t number);

/* Writes a whole file, so that readers see either the old content or the new. */
int file_replace(const char *path, const void *bytes, size_t size, struct error *error);

/* The same without holding the content: `fill` writes and closes `file`, or fails with errno. */
typedef int file_filler(int file, const void *context);
int file_replace_by(const char *path, file_filler *fill, const void *context, struct error *error);

/* The sorted paths in `directory` whose names match `pattern`; to be freed with globfree. */
void file_list(const char *directory, const char *pattern, glob_t *paths);

/* Like mkdir -p. */
int file_make_directories(const char *path, struct error *error);

/* Like rm -r, without following links or crossing mounts. */
int file_remove_tree(const char *path);

/*
 * Moves a new descriptor off 0, 1 and 2. An application that runs with one of these closed would
 * else read or print into our file. Passes -1 through.
 */
int file_above_stdio(int file);

/* open(2) for code that may run in a rank: above stdio, closed on exec, created as the umask says.
 */
int file_open(const char *path, int flags);
