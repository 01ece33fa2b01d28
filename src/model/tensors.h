/*
 * The safetensors layout: the length of a JSON header, the header, then the tensors. Ours have four
 * bytes an element, and end in one named "checksum": the CRC-32 of every byte before it.
 */
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <jansson.h>

/* A vector has no columns. */
struct tensor {
    char name[24];
    const char *type; /* "F32" or "U32" */
    size_t rows, columns;
    const void *data;
};

/* A view of a file's bytes, which must outlive it. */
struct tensors {
    json_t *header;
    const char *data;
    size_t size;
};

/* Checks the checksum and the header. An error does not name the file. */
int tensors_open(struct tensors *tensors, struct bytes file, struct error *error);
void tensors_close(struct tensors *tensors);

/* An entry of the metadata, or null. */
const char *tensors_text(const struct tensors *tensors, const char *key);

/* Finds a tensor by its name and type, and fills in the rest. It lies within the file. */
int tensors_get(const struct tensors *tensors, struct tensor *tensor, struct error *error);

/* The same for finite floats of a known shape. */
const float *tensors_floats(const struct tensors *tensors, const char *name, size_t rows,
                            size_t columns, struct error *error);

int tensors_pack(json_t *metadata, const struct tensor *list, int count, struct bytes *file,
                 struct error *error);
