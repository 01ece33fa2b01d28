#include "hardware/device.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { MAX_ATTEMPTS = 6 };

bool device_failure_may_pass()
{
    return errno == EINTR || errno == EBUSY || errno == ETIME || errno == ETIMEDOUT || errno == EIO;
}

bool device_retry(int *attempt)
{
    if (!device_failure_may_pass() || ++*attempt == MAX_ATTEMPTS)
        return false;
    clock_sleep(0.0005 * (1 << *attempt)); /* The firmware works on a cycle of 1 ms. */
    return true;
}

int device_read(const struct path *directory, const char *name, uint64_t *value,
                struct error *error)
{
    struct path path = path_format("%s/%s", directory->text, name);
    for (int attempt = 0; file_read_number(path.text, value) < 0;)
        if (!device_retry(&attempt))
            return error_errno(error, "cannot read %s", path.text);
    return 0;
}

int device_write(const struct path *directory, const char *name, uint64_t value,
                 struct error *error)
{
    struct path path = path_format("%s/%s", directory->text, name);
    for (int attempt = 0; file_write_number(path.text, value) < 0;)
        if (!device_retry(&attempt))
            return error_errno(error, "cannot write %s", path.text);
    return 0;
}

int device_check_writable(const char *path, struct error *error)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? error_errno(error, "cannot write %s", path) : close(file);
}
