/* Starts one of our own programs from inside an application, which must not notice it. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <sys/types.h>

/* In the companion: its end of the connection, a SOCK_SEQPACKET socket. */
enum { COMPANION_CONNECTION = 3 };

/*
 * Runs <prefix>/libexec/pcap-mpi/<argv[0]> in a session of its own, with no descriptor but the
 * connection and /dev/null, and with `environment` less LD_PRELOAD. It is not the caller's child,
 * so it raises no SIGCHLD and shows in no wait(). Returns the caller's end of the connection.
 */
int companion_start(const char *const argv[], char *const environment[], struct error *error);

/* Sends one message, raising no SIGPIPE and never blocking. */
int companion_send(int connection, const void *message, size_t size);

/*
 * Receives one message of exactly `size` bytes by `deadline` (see clock_now). Else errno is
 * ETIMEDOUT, EPIPE if the other end has gone, or EBADMSG.
 */
int companion_receive(int connection, void *message, size_t size, double deadline);
