#include "learn/checkpoint.h"

#include "base/common.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int checkpoint_open(struct checkpoint *checkpoint, const char *output, uint32_t fingerprint,
                    struct error *error)
{
    struct stat status;
    *checkpoint = (struct checkpoint){};
    if (stat(output, &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(error, "cannot write %s: it is a directory", output);
    if (lstat(output, &status) == 0 && !S_ISREG(status.st_mode))
        return 0;
    if (access(path_parent(output).text, W_OK) < 0)
        return error_errno(error, "cannot write %s", output);
    fingerprint = bytes_crc(fingerprint, PCAP_MPI_VERSION, sizeof PCAP_MPI_VERSION);
    checkpoint->directory = path_format("%s.resume/%08x", output, fingerprint);
    return file_make_directories(checkpoint->directory.text, error);
}

static struct path piece_path(const struct checkpoint *checkpoint, const char *kind, int number)
{
    if (!*checkpoint->directory.text)
        return checkpoint->directory;
    return path_format("%s/%s-%d", checkpoint->directory.text, kind, number);
}

int checkpoint_within(const struct checkpoint *outer, const char *kind, int number,
                      struct checkpoint *inner, struct error *error)
{
    *inner = (struct checkpoint){.directory = piece_path(outer, kind, number), .is_inner = true};
    return *inner->directory.text ? file_make_directories(inner->directory.text, error) : 0;
}

int checkpoint_put(const struct checkpoint *checkpoint, const char *kind, int number,
                   const void *data, size_t size, struct error *error)
{
    if (!*checkpoint->directory.text)
        return 0;
    uint32_t checksum = bytes_crc(0, data, size);
    char *piece = malloc(size + sizeof checksum);
    if (!piece)
        return error_errno(error, "cannot save the work so far");
    memcpy(mempcpy(piece, data, size), &checksum, sizeof checksum);
    int result = file_replace(piece_path(checkpoint, kind, number).text, piece,
                              size + sizeof checksum, error);
    free(piece);
    return result;
}

bool checkpoint_get(const struct checkpoint *checkpoint, const char *kind, int number,
                    struct bytes *piece)
{
    uint32_t checksum;
    struct bytes file;
    if (bytes_read_file(piece_path(checkpoint, kind, number).text, UINT32_MAX, &file) < 0)
        return false;
    if (file.size > sizeof checksum) {
        file.size -= sizeof checksum;
        memcpy(&checksum, file.data + file.size, sizeof checksum);
        if (checksum == bytes_crc(0, file.data, file.size)) {
            *piece = file;
            return true;
        }
    }
    free(file.data);
    return false;
}

bool checkpoint_get_into(const struct checkpoint *checkpoint, const char *kind, int number,
                         void *data, size_t size)
{
    struct bytes piece;
    if (!checkpoint_get(checkpoint, kind, number, &piece))
        return false;
    if (piece.size == size)
        memcpy(data, piece.data, size);
    free(piece.data);
    return piece.size == size;
}

bool checkpoint_has_work(const struct checkpoint *checkpoint)
{
    DIR *directory = opendir(checkpoint->directory.text);
    if (!directory)
        return false;
    const struct dirent *entry;
    while ((entry = readdir(directory)) && entry->d_name[0] == '.')
        continue;
    bool found = entry;
    closedir(directory);
    return found;
}

void checkpoint_drop(const struct checkpoint *checkpoint, const char *kind, int number)
{
    unlink(piece_path(checkpoint, kind, number).text);
}

void checkpoint_remove(const struct checkpoint *checkpoint)
{
    const char *directory = checkpoint->directory.text;
    /* <output>.resume goes too, unless other work is in it. */
    if (file_remove_tree(directory) == 0 && !checkpoint->is_inner)
        rmdir(path_parent(directory).text);
}
