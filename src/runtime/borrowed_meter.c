#include "runtime/borrowed_meter.h"

#include <errno.h>

/* A back end has no state of its own, and a process has only one governor. */
static struct governor *borrower;

static int read_power(const struct device *device, double *watts, struct error *error)
{
    errno = EPIPE;
    return borrower->keeper ? keeper_measure(borrower->keeper, device->package, watts, error)
                            : error_set(error, "the lease has ended");
}

static const struct meter_backend borrowed_meter = {"keeper", .read_power = read_power};

void borrowed_meter_offer(struct governor *governor, struct watch *watch)
{
    const struct job *job = governor->job;
    if (!keeper_is_offered(job->settings.sysroot.text))
        return;
    borrower = governor;
    for (int s = 0; s < job->topology.socket_count; s++) {
        const struct device device = {.package = job->topology.sockets[s].package};
        struct error ignored; /* The watch has its own account of why there is no meter. */
        double watts;
        /* The first reading starts the count. */
        if (watch->meters[s].backend || governor_hold_socket(governor, s) < 0 ||
            read_power(&device, &watts, &ignored) < 0)
            continue;
        watch->meters[s] = (struct meter){.backend = &borrowed_meter, .device = device};
        watch->meter_name = borrowed_meter.name;
        watch->meter_failure = (struct error){""};
        watch->estimated = false;
    }
}
