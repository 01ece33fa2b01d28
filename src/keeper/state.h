/* The directory of a node's locks, journals and other state, which a reboot clears. */
#pragma once

#include "base/file.h"

#include <sys/types.h>

/* Under the sysroot. */
#define STATE_DIRECTORY "/run/pcap-mpi"
#define SERVICE_SOCKET STATE_DIRECTORY "/keeper.socket"

/* Whoever shares the directory's group must be able to finish a dead keeper's work. */
enum { STATE_SHARED_MODE = 0660, STATE_PUBLIC_MODE = 0644 };

/* Creates it if need be: all may look inside, and only its owner may write. */
int state_make_directory(const char *sysroot, struct error *error);

/* Fails if anyone but the caller may write it, since a journal there tells root what cap to set. */
int state_check_private(const char *sysroot, struct error *error);

/* Opens a file there, or creates it with exactly `mode`. It follows no link and waits for no pipe.
 */
int state_open(const char *path, int flags, mode_t mode);

/* Reads one as a string. On failure errno tells why. */
int state_read(const char *path, char *text, size_t size);

/* Like file_replace, for a file with one writer. It follows no link, and drafts never pile up. */
int state_replace(const char *path, const char *text, size_t size, mode_t mode,
                  struct error *error);

/* Removes the file, and any draft of it that a killed writer left. */
void state_remove(const char *path);
