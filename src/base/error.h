/* A failure is -1 or null, plus a message in storage that the caller owns. */
#pragma once

struct error {
    char text[400];
};

/* Formats the message, which may quote error->text itself. Keeps errno; returns -1. */
[[gnu::format(printf, 2, 3)]] int error_set(struct error *error, const char *format, ...);

/* The same, followed by ": " and the meaning of errno. */
[[gnu::format(printf, 2, 3)]] int error_errno(struct error *error, const char *format, ...);

/* Writes "pcap-mpi: <text>" to stderr as one line in one write, bypassing stdio. */
[[gnu::format(printf, 1, 2)]] void say(const char *format, ...);
