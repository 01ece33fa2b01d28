/* Large blocks of memory, whole files in them, and their checksum. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct bytes {
    char *data; /* to be freed with free() */
    size_t size;
};

/* Like malloc, but aligned for vectors, and on huge pages if it is large. */
void *bytes_allocate(size_t size);
void *bytes_allocate_zeroed(size_t size);

/*
 * Reads a descriptor to its end, and adds a zero byte that `size` does not count. On failure errno
 * tells why: EFBIG if there is more than `limit`.
 */
int bytes_read(int descriptor, size_t limit, struct bytes *bytes);

/* The same for a path, which must name a regular file: a pipe could block for ever. */
int bytes_read_file(const char *path, size_t limit, struct bytes *bytes);

/* CRC-32 as zlib computes it, continued from `crc`; start with 0. */
uint32_t bytes_crc(uint32_t crc, const void *data, size_t size);
