/* Holds one client of the root keeper to the site's rules, and logs what it does. */
#pragma once

#include "keeper/lease.h"
#include "keeper/ledger.h"
#include "keeper/protocol.h"

struct warden;

/* `process` and `user` are the kernel's word for the client. */
struct warden *warden_create(struct ledger *ledger, pid_t process, uid_t user);
void warden_destroy(struct warden *warden);

/* Refuses a request for a lease, or amends it to what the site allows. */
int warden_admit(struct warden *warden, struct keeper_request *request, struct error *error);

/* The rest is for packages that were admitted and then leased. */
void warden_note_lease(struct warden *warden, int package, double found_w);

/* Waits until the site's rate limit lets the socket's cap change. */
void warden_pace(struct warden *warden, int package);
void warden_note_cap(struct warden *warden, int package, double asked_w, double held_w);

/* In whole watts, and anew ten times a second at most: finer readings can betray secrets. */
int warden_measure(struct warden *warden, int package, double *watts, struct error *error);

void warden_note_release(struct warden *warden, int package, enum restoration outcome);

/* Fails if the client may not keep its leases. To be called every WARDEN_ROUND_S. */
int warden_review(struct warden *warden, struct error *error);
enum { WARDEN_ROUND_S = 2 };

void warden_note_recovery(struct warden *warden, int package, double found_w);
void warden_note_refusal(struct warden *warden, const char *cause);
void warden_note_revocation(struct warden *warden, const char *cause);
