/* The record of a socket's cap as found, which outlives a killed keeper. */
#pragma once

#include "hardware/caps.h"

/* Under the sysroot. */
#define JOURNAL_DIRECTORY "/run/pcap-mpi"

/* Whoever shares that directory's group must be able to finish a dead keeper's work. */
#define JOURNAL_UMASK 0007

struct journal {
    char backend[16];
    struct cap_state found;
    struct cap_state held; /* what we left in force; it has no zones while a write is under way */
};

struct path journal_path(const char *sysroot, int package);

int journal_save(const struct journal *journal, const char *path, struct error *error);
int journal_load(struct journal *journal, const char *path, struct error *error);

/* The packages that have a journal, up to MAX_SOCKETS of them. Returns how many. */
int journal_list(const char *sysroot, int packages[MAX_SOCKETS]);
