#include "keeper/warden.h"

#include "base/clock.h"
#include "base/settings.h"
#include "hardware/caps.h"
#include "hardware/meter.h"
#include "keeper/caller.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static constexpr double finest_reading_s = 0.1;

/* So many changes may come at once, before the rate limit spaces them out. */
enum { BURST = 4 };

/* With no scheduler, the library lifts its caps for other users. It gets this many rounds to. */
enum { MAX_TRESPASSES = 2 };

struct holding {
    bool leased;
    double floor_share;
    bool lowered; /* at any time in this round */
    int trespasses;
    struct meter meter;
    double power_w, measured_at;
};

struct warden {
    struct ledger *ledger;
    struct caller caller;
    struct settings settings;
    struct holding holdings[MAX_SOCKETS]; /* in the topology's order */
};

#define AUDIT(warden, format, ...)                                                                 \
    say("user %u, process %d: " format, (warden)->caller.user, (warden)->caller.process,           \
        __VA_ARGS__)

struct warden *warden_create(struct ledger *ledger, pid_t process, uid_t user)
{
    struct warden *warden = calloc(1, sizeof *warden);
    if (warden) {
        warden->ledger = ledger;
        warden->caller = (struct caller){.process = process, .user = user};
    }
    return warden;
}

void warden_destroy(struct warden *warden)
{
    if (warden)
        caller_close(&warden->caller);
    free(warden);
}

/* -1 if the node has no such package. */
static int socket_of(const struct warden *warden, int package)
{
    int s = warden->ledger->topology.socket_count - 1;
    while (s >= 0 && warden->ledger->topology.sockets[s].package != package)
        s--;
    return s;
}

/* Read afresh each time, so that a change reaches running jobs. A faulty file allows nothing. */
static int read_rules(struct warden *warden, double *least_share, struct error *error)
{
    const struct site *site = &warden->settings.site;
    if (settings_load_site(&warden->settings, warden->ledger->sysroot, error) < 0)
        return -1;
    if (site->rollout == ROLLOUT_OFF)
        return error_set(error, "the site has switched pcap-mpi off");
    *least_share = site->rollout == ROLLOUT_MONITOR ? 1 : site->min_floor_percent / 100;
    caller_review(&warden->caller, warden->ledger->sysroot, &warden->ledger->topology);
    return 0;
}

static int refuse_shared(const struct warden *warden, int package, struct error *error)
{
    errno = EDOM;
    return error_set(error,
                     warden->caller.scheduled
                         ? "the root keeper knows of no job of yours that has all of socket %d"
                         : "the root keeper sees another user's work on socket %d",
                     package);
}

int warden_admit(struct warden *warden, struct keeper_request *request, struct error *error)
{
    const int s = socket_of(warden, request->package);
    double least_share = 1;
    struct cap cap;
    if (s < 0 || warden->holdings[s].leased)
        return error_set(error, "the node has no free socket %d", request->package);
    if (read_rules(warden, &least_share, error) < 0)
        return -1;
    if (!(warden->caller.owned >> s & 1))
        return refuse_shared(warden, request->package, error);
    if (cap_find(&cap, warden->ledger->sysroot, &warden->ledger->topology, request->package,
                 error) < 0)
        return -1;
    snprintf(request->backend, sizeof request->backend, "%s", cap.backend->name);
    request->floor_share = fmax(request->floor_share, least_share);
    warden->holdings[s] = (struct holding){.floor_share = request->floor_share};
    return 0;
}

/* The account outlives the session, so connecting anew gains nothing. */
void warden_pace(struct warden *warden, int package)
{
    double *paid_until = &warden->ledger->accounts[socket_of(warden, package)].paid_until;
    const double period_s = 1 / warden->settings.site.max_rate;
    *paid_until = fmax(*paid_until, clock_now()) + period_s;
    clock_sleep(*paid_until - BURST * period_s - clock_now());
}

void warden_note_lease(struct warden *warden, int package, double found_w)
{
    const int s = socket_of(warden, package);
    struct account *account = &warden->ledger->accounts[s];
    warden->holdings[s].leased = true;
    account->found_w = account->cap_w = found_w;
    account->holder = getpid();
    account->leases++;
    AUDIT(warden, "leases socket %d, found at %g W", package, found_w);
    warden_pace(warden, package);
}

void warden_note_cap(struct warden *warden, int package, double asked_w, double held_w)
{
    const int s = socket_of(warden, package);
    struct account *account = &warden->ledger->accounts[s];
    warden->holdings[s].lowered |= held_w < account->found_w;
    account->changes += held_w != account->cap_w;
    account->cap_w = held_w;
    AUDIT(warden, "sets socket %d to %g W, having asked for %g W", package, held_w, asked_w);
}

int warden_measure(struct warden *warden, int package, double *watts, struct error *error)
{
    const int s = socket_of(warden, package);
    struct holding *holding = &warden->holdings[s];
    const double now = clock_now();
    if (!holding->meter.backend) {
        if (meter_find(&holding->meter, warden->ledger->sysroot, package, now, error) < 0)
            return -1;
        holding->power_w = NAN;
        holding->measured_at = now;
    } else if (now >= holding->measured_at + finest_reading_s) {
        holding->power_w = round(meter_read(&holding->meter, now));
        holding->measured_at = now;
    }
    *watts = warden->caller.owned >> s & 1 ? holding->power_w : NAN;
    return 0;
}

void warden_note_release(struct warden *warden, int package, enum restoration outcome)
{
    const int s = socket_of(warden, package);
    struct account *account = &warden->ledger->accounts[s];
    warden->holdings[s].leased = false;
    account->holder = 0;
    if (outcome == RESTORE_OVERTAKEN)
        AUDIT(warden, "leaves socket %d as someone else has set it", package);
    else
        AUDIT(warden, "gives back socket %d at %g W", package, account->found_w);
}

static bool holds_any(const struct warden *warden)
{
    for (int s = 0; s < MAX_SOCKETS; s++)
        if (warden->holdings[s].leased)
            return true;
    return false;
}

int warden_review(struct warden *warden, struct error *error)
{
    double least_share = 1;
    if (!holds_any(warden))
        return 0;
    if (read_rules(warden, &least_share, error) < 0)
        return -1;
    for (int s = 0; s < MAX_SOCKETS; s++) {
        struct holding *holding = &warden->holdings[s];
        const struct account *account = &warden->ledger->accounts[s];
        const bool owned = warden->caller.owned >> s & 1;
        if (!holding->leased)
            continue;
        if (holding->floor_share < least_share)
            return error_set(error, "the site has tightened its bounds");
        holding->trespasses = !owned && holding->lowered ? holding->trespasses + 1 : 0;
        holding->lowered = account->cap_w < account->found_w;
        if (!owned && (warden->caller.scheduled || holding->trespasses > MAX_TRESPASSES))
            return refuse_shared(warden, warden->ledger->topology.sockets[s].package, error);
    }
    return 0;
}

void warden_note_recovery(struct warden *warden, int package, double found_w)
{
    warden->ledger->recoveries++;
    AUDIT(warden, "puts socket %d back to %g W, for a keeper that died", package, found_w);
}

void warden_note_refusal(struct warden *warden, const char *cause)
{
    warden->ledger->refusals++;
    AUDIT(warden, "fails: %s", cause);
}

void warden_note_revocation(struct warden *warden, const char *cause)
{
    warden->ledger->revocations++;
    AUDIT(warden, "is dismissed: %s", cause);
}
