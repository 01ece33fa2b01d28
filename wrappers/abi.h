/* The few MPI functions and handles that we use ourselves, for whichever MPI is loaded. */
#pragma once

#include <stdint.h>

/* A handle is an int or a pointer. One that MPI is to fill in must start as 0. */
typedef intptr_t handle;

struct abi {
    handle world, self;
    int (*Comm_rank)(handle communicator, int *rank);
    int (*Comm_size)(handle communicator, int *size);
    int (*Comm_group)(handle communicator, handle *group);
    int (*Group_incl)(handle group, int count, const int *ranks, handle *subgroup);
    int (*Group_free)(handle *group);
    int (*Comm_create_group)(handle communicator, handle group, int tag, handle *created);
    int (*Comm_free)(handle *communicator);
    int (*Ibarrier)(handle communicator, handle *request);
    int (*Test)(handle *request, int *done, void *status);
    int (*Comm_create_keyval)(void *on_copy, void *on_delete, int *key, void *state);
    int (*Comm_set_attr)(handle communicator, int key, void *value);
};

enum abi_outcome { ABI_KNOWN, ABI_UNKNOWN, ABI_SERIAL_STUB };

/* Call once MPI has started. */
enum abi_outcome abi_detect(struct abi *abi);
