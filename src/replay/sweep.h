/* What each cap does to a socket that runs one kind of code: measured, or from a formula. */
#pragma once

enum { SWEEP_STEPS = 128 };

struct sweep_point {
    double cap_w;
    double time;
    double power_w;
};

/* At even steps of the cap. Time is 1 at the highest; as the cap rises, it falls and power rises.
 */
struct sweep {
    double low_w, high_w;
    double time[SWEEP_STEPS + 1];
    double power_w[SWEEP_STEPS + 1];
};

/* time = 1 - cpu_share + cpu_share / f and power = static + dynamic * f^exponent, for a clock f. */
struct formula {
    double cpu_share;
    double draw;         /* uncapped, as a share of the highest cap: 1 at most */
    double static_share; /* of that */
    double exponent;
};

/*
 * From measurements at two caps or more, in any order: takes the median at each cap, makes them
 * monotone and interpolates. Overwrites `points`.
 */
void sweep_from_points(struct sweep *sweep, struct sweep_point *points, int count);

void sweep_from_formula(struct sweep *sweep, struct formula formula, double low_w, double high_w);

/* Beyond its ends a sweep stays as it is there. */
struct sweep_point sweep_at(const struct sweep *sweep, double cap_w);

/* The lowest cap that takes no longer than `time`. */
double sweep_cap_for(const struct sweep *sweep, double time);
