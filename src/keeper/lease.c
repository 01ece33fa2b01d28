#include "keeper/lease.h"

#include "keeper/journal.h"
#include "keeper/state.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

/* RAPL rounds each zone's limit down to its power unit. */
static constexpr double rounding_w = 1;

/* Other firmware may round more coarsely, and a cap of ours must never pass for someone else's. */
static constexpr double coarsest_rounding = 0.05;

struct lease {
    int lock;
    struct cap cap;
    double floor_w;
    struct path journal_path;
    struct journal journal;
    bool journaled;
};

/* EWOULDBLOCK means that another keeper has the socket. */
static struct lease *lock_socket(const char *sysroot, int package, struct error *error)
{
    struct path path = path_format("%s" STATE_DIRECTORY "/socket-%d.lock", sysroot, package);
    if (state_make_directory(sysroot, error) < 0)
        return nullptr;
    struct lease *lease = calloc(1, sizeof *lease);
    if (!lease) {
        error_errno(error, "cannot lock %s", path.text);
        return nullptr;
    }
    lease->journal_path = journal_path(sysroot, package);
    lease->lock = state_open(path.text, O_RDWR | O_CREAT, STATE_SHARED_MODE);
    if (lease->lock >= 0 && flock(lease->lock, LOCK_EX | LOCK_NB) == 0)
        return lease;
    const int cause = errno;
    if (cause == EWOULDBLOCK)
        error_set(error, "another job holds the cap of socket %d", package);
    else
        error_errno(error, "cannot lock %s", path.text);
    lease_destroy(lease);
    errno = cause;
    return nullptr;
}

void lease_destroy(struct lease *lease)
{
    if (lease && lease->lock >= 0)
        close(lease->lock);
    free(lease);
}

static int write_journal(struct lease *lease, struct cap_state held, double least_w,
                         struct error *error)
{
    struct journal journal = lease->journal;
    journal.held = held;
    journal.least_w = least_w;
    if (journal_save(&journal, lease->journal_path.text, error) < 0)
        return -1;
    lease->journal = journal;
    lease->journaled = true;
    return 0;
}

/* Half a write must not pass for someone else's. */
static int announce_write(struct lease *lease, double least_w, struct error *error)
{
    return write_journal(lease, (struct cap_state){}, least_w, error);
}

static bool is_overtaken(const struct lease *lease, const struct cap_state *now)
{
    const struct journal *journal = &lease->journal;
    if (journal->held.zone_count == 0) /* Any cap that we could have written may be ours. */
        return cap_state_watts(now) > cap_state_watts(&journal->found) ||
               cap_state_watts(now) < (1 - coarsest_rounding) * journal->least_w;
    return !cap_state_equal(now, &journal->held);
}

static enum restoration put_back(struct lease *lease, struct error *error)
{
    const struct cap_state *found = &lease->journal.found;
    struct cap_state now;
    /* If the cap cannot be read, writing it back is still the safer guess. */
    if (cap_read(&lease->cap, &now, error) == 0) {
        if (cap_state_equal(&now, found))
            return RESTORE_NEEDLESS;
        if (is_overtaken(lease, &now))
            return RESTORE_OVERTAKEN;
    }
    /* A full disk must not stop the restoring, nor the next attempt at it. */
    announce_write(lease, lease->journal.least_w, error);
    lease->journal.held.zone_count = 0;
    if (cap_write(&lease->cap, found, error) < 0 || cap_read(&lease->cap, &now, error) < 0)
        return RESTORE_FAILED;
    if (cap_state_equal(&now, found))
        return RESTORE_DONE;
    errno = EIO;
    return error_set(error, "socket %d stays at %g W instead of %g W", lease->cap.device.package,
                     cap_state_watts(&now), cap_state_watts(found));
}

enum restoration lease_restore(struct lease *lease, struct error *error)
{
    enum restoration outcome = lease->journaled ? put_back(lease, error) : RESTORE_NEEDLESS;
    if (outcome != RESTORE_FAILED && lease->journaled) {
        state_remove(lease->journal_path.text);
        lease->journaled = false;
    }
    return outcome;
}

static enum restoration inherit(struct lease *lease, const char *sysroot, int package,
                                struct error *error)
{
    if (!journal_exists(sysroot, package))
        return RESTORE_NEEDLESS;
    if (journal_load(&lease->journal, lease->journal_path.text, error) < 0 ||
        cap_open(&lease->cap, sysroot, lease->journal.backend, package, error) < 0)
        return RESTORE_FAILED;
    if (lease->journal.found.zone_count != lease->cap.device.zone_count)
        return error_set(error, "%s does not fit socket %d", lease->journal_path.text, package);
    lease->journaled = true;
    return lease_restore(lease, error);
}

enum restoration lease_recover(const char *sysroot, int package, double *found_w,
                               struct error *error)
{
    struct lease *lease = lock_socket(sysroot, package, error);
    if (!lease)
        return errno == EWOULDBLOCK ? RESTORE_IN_USE : RESTORE_FAILED;
    enum restoration outcome = inherit(lease, sysroot, package, error);
    *found_w = lease_found_watts(lease);
    lease_destroy(lease);
    return outcome;
}

static int note_found(struct lease *lease, double floor_share, struct error *error)
{
    struct journal *journal = &lease->journal;
    snprintf(journal->backend, sizeof journal->backend, "%s", lease->cap.backend->name);
    if (cap_read(&lease->cap, &journal->found, error) < 0)
        return -1;
    journal->held = journal->found;
    double found_w = lease_found_watts(lease);
    lease->floor_w = floor_share * found_w;
    if (!journal_takes(&journal->found))
        return error_set(error, "socket %d reports a cap of %g W, which is no real limit",
                         lease->cap.device.package, found_w);
    return 0;
}

struct lease *lease_acquire(const char *sysroot, const char *backend, int package,
                            double floor_share, struct error *error)
{
    /* The device first: lacking it is the cause that the user needs to hear of. */
    struct cap cap;
    if (cap_open(&cap, sysroot, backend, package, error) < 0 || cap_check_writable(&cap, error) < 0)
        return nullptr;
    struct lease *lease = lock_socket(sysroot, package, error);
    if (lease && inherit(lease, sysroot, package, error) != RESTORE_FAILED) {
        lease->cap = cap;
        if (note_found(lease, floor_share, error) == 0)
            return lease;
    }
    lease_destroy(lease);
    return nullptr;
}

double lease_found_watts(const struct lease *lease)
{
    return cap_state_watts(&lease->journal.found);
}

double lease_held_watts(const struct lease *lease)
{
    return cap_state_watts(&lease->journal.held);
}

/* Firmware may lift a cap to its own floor. One that leaves it as found ignores us. */
static bool has_taken(const struct lease *lease, double wanted_w, double now_w)
{
    return fabs(now_w - wanted_w) <= rounding_w ||
           (now_w > wanted_w && now_w < lease_found_watts(lease));
}

/* RAPL reports success even where the firmware keeps a limit switched off. */
static bool stays_disabled(const struct cap_state *wanted, const struct cap_state *now)
{
    for (int z = 0; z < wanted->zone_count; z++)
        if (wanted->zones[z].enabled && !now->zones[z].enabled)
            return true;
    return false;
}

static int read_ours(const struct lease *lease, struct cap_state *now, struct error *error)
{
    if (cap_read(&lease->cap, now, error) < 0)
        return -1;
    return is_overtaken(lease, now)
               ? error_set(error, "someone else set the cap of socket %d to %g W",
                           lease->cap.device.package, cap_state_watts(now))
               : 0;
}

int lease_set(struct lease *lease, double watts, struct error *error)
{
    const int package = lease->cap.device.package;
    struct cap_state now;
    if (read_ours(lease, &now, error) < 0)
        return -1;

    struct cap_state wanted =
        cap_state_lowered(&lease->journal.found, watts < lease->floor_w ? lease->floor_w : watts);
    if (cap_state_equal(&wanted, &now))
        return 0;
    if (announce_write(lease, fmin(cap_state_watts(&wanted), cap_state_watts(&now)), error) < 0)
        return -1;
    for (int attempt = 0;;) {
        if (cap_write(&lease->cap, &wanted, error) < 0 || read_ours(lease, &now, error) < 0)
            return -1;
        if (stays_disabled(&wanted, &now)) {
            errno = EPERM;
            return error_set(error, "the firmware keeps the limit of socket %d disabled", package);
        }
        if (has_taken(lease, cap_state_watts(&wanted), cap_state_watts(&now)))
            return write_journal(lease, now, cap_state_watts(&now), error);
        errno = EIO;
        if (!device_retry(&attempt))
            return error_set(error, "socket %d ignores its cap: set to %g W, it reads %g W",
                             package, cap_state_watts(&wanted), cap_state_watts(&now));
    }
}
