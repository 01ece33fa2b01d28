/* A random forest, as it lies in a model file. */
#pragma once

#include "model/model.h"
#include "model/tensors.h"

enum { NODE_FEATURE_BITS = 11, MAX_TREE_NODES = 1 << (32 - NODE_FEATURE_BITS) };

/*
 * A leaf has no link, and its value is the prediction. Else a row goes left if its feature is at
 * most the value, and the right child follows the left.
 */
struct node {
    float value;
    uint32_t link;
};

/* `distance` counts nodes from this one forward to its left child. */
static inline uint32_t node_link(int feature, uint32_t distance)
{
    return distance << NODE_FEATURE_BITS | (feature + 1);
}

struct forest {
    int tree_count;
    const uint32_t *roots; /* rising; a tree ends where the next begins */
    size_t node_count;
    const struct node *nodes;
};

/* Checks that every walk stays within its tree and ends at a leaf. */
int forest_open(struct forest *forest, const struct tensors *tensors, int feature_count,
                struct error *error);

struct model *forest_to_model(const struct forest *forest, const struct model_info *info,
                              struct error *error);

/* Both give the same number for the same row, which must have no NaN. */
double forest_predict(const struct forest *forest, const float *features);
void forest_predict_rows(const struct forest *forest, const float *features, int feature_count,
                         int rows, double *predictions);
