/* Sets caps through a keeper, which puts them back when this process ends in any way. */
#pragma once

#include "hardware/caps.h"

struct keeper;

/* Starts one. `sysroot` and `environment` must outlive it. */
struct keeper *keeper_create(const char *sysroot, char *const environment[], struct error *error);

/* Hangs up. The keeper restores what it still holds; if it has died, a new one does. */
void keeper_destroy(struct keeper *keeper);

/* Turns readable between requests only if the keeper has died. */
int keeper_descriptor(const struct keeper *keeper);

/* Puts back whatever dead keepers left. */
int keeper_recover(struct keeper *keeper, struct error *error);

int keeper_acquire(struct keeper *keeper, const struct cap *cap, double floor_share,
                   double *found_w, struct error *error);

/* `held_w` is the cap then in force, which the floor or the firmware may have raised. */
int keeper_set(struct keeper *keeper, int package, double watts, double *held_w,
               struct error *error);

/* Restores the cap, unless someone else has changed it, and ends the lease. */
int keeper_release(struct keeper *keeper, int package, struct error *error);
