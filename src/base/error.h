/* A failure is -1 or NULL, plus a message in storage that the caller owns. */
#pragma once

struct error {
    char text[400];
};

/* Formats the message, which may quote error->text itself. Keeps errno; returns -1. */
int error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The same, followed by ": " and the meaning of errno. */
int error_errno(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Writes "pcap-mpi: <text>" to stderr as one line in one write, bypassing stdio. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
