/* The record of a socket's cap as found, which outlives a killed keeper. */
#pragma once

#include "hardware/caps.h"

struct journal {
    char backend[16];
    struct cap_state found;
    struct cap_state held; /* what we left in force; it has no zones while a write is under way */
    double least_w;        /* the lowest cap that such a write can leave */
};

struct path journal_path(const char *sysroot, int package);
bool journal_exists(const char *sysroot, int package);

/* Whether a cap as found is a real limit: one that a share can be taken of, and that is put back.
 */
bool journal_takes(const struct cap_state *found);

int journal_save(const struct journal *journal, const char *path, struct error *error);
int journal_load(struct journal *journal, const char *path, struct error *error);

/* The packages that have a journal, up to MAX_SOCKETS of them. Returns how many. */
int journal_list(const char *sysroot, int packages[MAX_SOCKETS]);
