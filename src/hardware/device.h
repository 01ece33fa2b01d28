/* What the back ends for caps and meters share. */
#pragma once

#include "base/error.h"
#include "base/file.h"

/* A socket with several dies has a power zone for each. */
enum { MAX_ZONES = 4 };

/* The files behind one socket's cap or meter. */
struct device {
    int package;
    int zone_count;
    struct path zones[MAX_ZONES];
};

/* Whether the failure in errno is a busy or slow firmware's, which may pass. */
bool device_failure_may_pass();

/* After a failure: if it may pass and attempts are left, waits a little and says to try again. */
bool device_retry(int *attempt);

/* An attribute in a sysfs directory, with retries. */
int device_read(const struct path *directory, const char *name, uint64_t *value,
                struct error *error);
int device_write(const struct path *directory, const char *name, uint64_t value,
                 struct error *error);

int device_check_writable(const char *path, struct error *error);
