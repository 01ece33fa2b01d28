/* Sets caps through a keeper, which puts them back when this process ends or stops in any way. */
#pragma once

#include "hardware/caps.h"

struct keeper;

/* Whether the node offers a root keeper. */
bool keeper_is_offered(const char *sysroot);

/*
 * Connects to the node's root keeper or, if there is none, starts one as this user. `sysroot` and
 * `environment` must outlive it.
 */
struct keeper *keeper_create(const char *sysroot, char *const environment[], struct error *error);

/* The same, but always as this user. */
struct keeper *keeper_create_own(const char *sysroot, char *const environment[],
                                 struct error *error);

/* Hangs up. The keeper restores what it still holds; if it has died, a new one does. */
void keeper_destroy(struct keeper *keeper);

/* Turns readable between requests only if the keeper has died or ended the session. */
int keeper_descriptor(const struct keeper *keeper);

/* Why the keeper has ended the session; null if it has not, or died without a word. */
const char *keeper_farewell(struct keeper *keeper);

/* To be called at least once a second, or the leases lapse. It never waits. */
void keeper_renew(struct keeper *keeper);

/* Puts back whatever dead keepers left. */
int keeper_recover(struct keeper *keeper, struct error *error);

/* errno is EDOM if the root keeper finds that the socket is not the caller's alone. */
int keeper_acquire(struct keeper *keeper, const struct cap *cap, double floor_share,
                   double *found_w, struct error *error);

/* `held_w` is the cap then in force, which the floor or the firmware may have raised. */
int keeper_set(struct keeper *keeper, int package, double watts, double *held_w,
               struct error *error);

/* A leased socket's mean power since the last call, from the root keeper; NaN for a gap. */
int keeper_measure(struct keeper *keeper, int package, double *watts, struct error *error);

/* Restores the cap, unless someone else has changed it, and ends the lease. */
int keeper_release(struct keeper *keeper, int package, struct error *error);
