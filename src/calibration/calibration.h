/* Measures how a node's sockets respond to caps, which no driver or manual tells. */
#pragma once

#include "hardware/topology.h"

struct response {
    int metered_on; /* the socket whose meter shows a load on this one's CPUs; -1 if none does */
    double found_w, idle_w, loaded_w;
    bool obeys; /* whether its cap lowers its power. If not, the rest is not measured. */
    double read_s, change_s; /* means; a change includes the journal and reading back */
    double settling_s;       /* until the meter shows nine tenths of a step down */
    double floor_w;          /* the least power that a cap brought about, under load */
    double lowest_asked_w, lowest_held_w;
};

struct calibration;

/* Leases every socket as this user. `step_s` is the time spent at each cap. */
struct calibration *calibration_create(const char *sysroot, const struct topology *topology,
                                       double step_s, struct error *error);

/* Takes up to eleven steps. */
int calibration_measure(struct calibration *calibration, int socket, struct response *response,
                        struct error *error);

/* Puts the caps back, and frees it in any case. */
int calibration_finish(struct calibration *calibration, struct error *error);
