/* Watches for other users' work, on a node where no scheduler keeps it off our sockets. */
#pragma once

#include "hardware/topology.h"

struct neighbours;

/* `topology` must outlive it. */
struct neighbours *neighbours_create(const struct topology *topology);

/* The same on behalf of `user`. Root's work does not count, since root can look after itself. */
struct neighbours *neighbours_create_for(const struct topology *topology, uid_t user);

void neighbours_destroy(struct neighbours *neighbours);

/* The time (see clock_now) from which the next look can tell work from a passing stir. */
double neighbours_first_look(const struct neighbours *neighbours);

/* The sockets open to any process of another user that has been busy since the last look. */
socket_set neighbours_look(struct neighbours *neighbours);
