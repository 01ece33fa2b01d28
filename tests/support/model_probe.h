/* Tries any bytes as a model, for the fuzzer and for the seeded test alike. */
#pragma once

#include "model/assemble.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Mends the checksum, so that the checks behind it are reached. */
static inline struct model *probe_open(const void *bytes, size_t size, struct error *error)
{
    struct bytes file = {bytes_allocate(size), size};
    memcpy(file.data, bytes, size);
    if (size >= sizeof(uint32_t)) {
        uint32_t checksum = bytes_crc(0, file.data, size - sizeof checksum);
        memcpy(file.data + size - sizeof checksum, &checksum, sizeof checksum);
    }
    return model_open(file, error);
}

/* Whether one row at a time gives the same as all at once. */
static inline bool probe_predictions(const struct model *model)
{
    enum { ROWS = 4 };
    int width = model_info(model)->feature_count;
    float *features = calloc(width, ROWS * sizeof *features);
    for (int i = 0; i < ROWS * width; i++)
        features[i] = (float)(i * 7 % 5 - 2);
    double together[ROWS];
    model_predict_rows(model, features, ROWS, together);
    bool agree = true;
    for (int row = 0; row < ROWS; row++) {
        double alone = model_predict(model, features + row * width);
        agree &= alone == together[row] || (isnan(alone) && isnan(together[row]));
    }
    free(features);
    return agree;
}
