#include "base/bytes.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, CRC_STRIDE = 16 };

void *bytes_allocate(size_t size)
{
    void *block;
    if (posix_memalign(&block, size < HUGE_PAGE ? CACHE_LINE : HUGE_PAGE, size ? size : 1) != 0) {
        errno = ENOMEM;
        return nullptr;
    }
    if (size >= HUGE_PAGE)
        madvise(block, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return block;
}

void *bytes_allocate_zeroed(size_t size)
{
    void *block = bytes_allocate(size);
    return block ? memset(block, 0, size) : nullptr;
}

static int give_up(char *data, int cause)
{
    free(data);
    errno = cause;
    return -1;
}

int bytes_read(int descriptor, size_t limit, struct bytes *bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) < 0)
        return -1;
    if ((size_t)status.st_size > limit)
        return give_up(nullptr, EFBIG);
    size_t size = 0, room = status.st_size + 1;
    char *data = bytes_allocate(room);
    while (data) {
        ssize_t length = read(descriptor, data + size, room - size);
        if (length == 0) {
            data[size] = '\0';
            *bytes = (struct bytes){data, size};
            return 0;
        }
        if (length < 0 && errno != EINTR)
            return give_up(data, errno);
        size += length > 0 ? length : 0;
        if (size > limit)
            return give_up(data, EFBIG);
        if (size == room) {
            room += (room < limit - room ? room : limit - room) + 1;
            char *larger = realloc(data, room);
            if (!larger)
                return give_up(data, ENOMEM);
            data = larger;
        }
    }
    return -1;
}

int bytes_read_file(const char *path, size_t limit, struct bytes *bytes)
{
    int file = file_open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0)
        return -1;
    struct stat status;
    int result = fstat(file, &status);
    if (result == 0 && S_ISREG(status.st_mode))
        result = bytes_read(file, limit, bytes);
    else if (result == 0)
        result = give_up(nullptr, S_ISDIR(status.st_mode) ? EISDIR : ESPIPE);
    close(file);
    return result;
}

/* crc_tables[n][b] is the remainder of byte b followed by n zero bytes. */
static uint32_t crc_tables[CRC_STRIDE][256];

static void fill_crc_tables()
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int n = 0; n < CRC_STRIDE; n++) {
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
            crc_tables[n][byte] = crc;
        }
    }
}

uint32_t bytes_crc(uint32_t crc, const void *data, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_tables);
    const uint8_t *at = data;
    crc = ~crc;
    for (; size >= CRC_STRIDE; size -= CRC_STRIDE, at += CRC_STRIDE) {
        uint32_t next = 0;
#pragma GCC unroll 16
        for (int i = CRC_STRIDE - 1; i >= 0; i--)
            next ^= crc_tables[CRC_STRIDE - 1 - i][at[i] ^ (i < 4 ? crc >> 8 * i & 0xff : 0)];
        crc = next;
    }
    for (; size > 0; size--)
        crc = crc >> 8 ^ crc_tables[0][(crc ^ *at++) & 0xff];
    return ~crc;
}
