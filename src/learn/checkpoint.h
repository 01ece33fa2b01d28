/*
 * Finished pieces of long work, one file each, for a later run or another node to pick up. They
 * are kept under a fingerprint of the data and the options, so that no other work can find them.
 */
#pragma once

#include "base/bytes.h"
#include "base/file.h"

/* Functions that take one do nothing if its path is empty. */
struct checkpoint {
    struct path directory;
    bool is_inner;
};

/* Uses <output>.resume/. A device, a pipe or a link, such as /dev/stdout, gets none. */
int checkpoint_open(struct checkpoint *checkpoint, const char *output, uint32_t fingerprint,
                    struct error *error);

/* A checkpoint inside another, for a part of the work that has pieces of its own. */
int checkpoint_within(const struct checkpoint *outer, const char *kind, int number,
                      struct checkpoint *inner, struct error *error);

int checkpoint_put(const struct checkpoint *checkpoint, const char *kind, int number,
                   const void *data, size_t size, struct error *error);

/* Whether that piece is there and undamaged. */
bool checkpoint_get(const struct checkpoint *checkpoint, const char *kind, int number,
                    struct bytes *piece);

/* The same for a piece of known size. */
bool checkpoint_get_into(const struct checkpoint *checkpoint, const char *kind, int number,
                         void *data, size_t size);

/* Whether it holds any piece but notes: those whose kind starts with a dot. */
bool checkpoint_has_work(const struct checkpoint *checkpoint);

void checkpoint_drop(const struct checkpoint *checkpoint, const char *kind, int number);

/* For when the work is done. */
void checkpoint_remove(const struct checkpoint *checkpoint);
