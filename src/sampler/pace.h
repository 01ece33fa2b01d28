/* Keeps the cost of sampling within its share of a core. */
#pragma once

/* Costs are judged in windows of this many reads; the event set changes at least once in each. */
enum { PACE_WINDOW = 3, PACE_WINDOWS = 3 };

struct pace {
    double allowance_s; /* for each read that the client asks for */
    int stride;         /* one in so many reads is carried out */
    int skipped, noted;
    double costs_s[PACE_WINDOWS];
};

struct pace pace_for_interval(double interval_s);

/* What a read should cost: a little under the allowance, so that it stays there. */
double pace_target_s(double interval_s);

/* Whether to carry out the read that is now asked for. */
bool pace_is_due(struct pace *pace);

/*
 * Takes the cost of a read that was carried out. Returns 1, or the smaller share to which the work
 * should shrink. Until it has, reads are skipped; setting `stride` to 1 ends that.
 */
double pace_note(struct pace *pace, double cost_s);
