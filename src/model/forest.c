#include "model/forest.h"

#include "base/common.h"
#include "model/assemble.h"

#include <math.h>
#include <string.h>

enum { FEATURE_MASK = (1 << NODE_FEATURE_BITS) - 1, WALKS = 128 };

static_assert(MAX_MODEL_FEATURES <= FEATURE_MASK, "a link can name every feature");

static bool tree_is_sound(const struct node *nodes, size_t count, uint32_t feature_count)
{
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t link = nodes[i].link, distance = link >> NODE_FEATURE_BITS;
        bool leads_on = ((link & FEATURE_MASK) - 1 < feature_count) & (distance > 0) &
                        (i + distance + 1 < count);
        sound &= (isfinite(nodes[i].value) != 0) & (!link | leads_on);
    }
    return sound;
}

int forest_open(struct forest *forest, const struct tensors *tensors, int feature_count,
                struct error *error)
{
    struct tensor roots = {.name = "roots", .type = "U32"};
    struct tensor nodes = {.name = "nodes", .type = "U32"};
    if (tensors_get(tensors, &roots, error) < 0 || tensors_get(tensors, &nodes, error) < 0)
        return -1;
    if (roots.columns || nodes.columns != 2)
        return error_set(error, "its roots or nodes have a wrong shape");
    *forest = (struct forest){(int)roots.rows, roots.data, nodes.rows, nodes.data};
    for (int tree = 0; tree < forest->tree_count; tree++) {
        size_t root = forest->roots[tree];
        size_t end = tree + 1 < forest->tree_count ? forest->roots[tree + 1] : forest->node_count;
        if (root >= end || end > forest->node_count ||
            !tree_is_sound(forest->nodes + root, end - root, feature_count))
            return error_set(error, "tree %d is malformed", tree + 1);
    }
    return 0;
}

struct model *forest_to_model(const struct forest *forest, const struct model_info *info,
                              struct error *error)
{
    const struct tensor list[] = {
        {"nodes", "U32", forest->node_count, 2, forest->nodes},
        {"roots", "U32", forest->tree_count, 0, forest->roots},
    };
    return model_assemble("forest", nullptr, info, list, COUNT_OF(list), error);
}

/*
 * Takes many walks to their leaves a level at a time, so that their cache misses overlap and no
 * branch depends on the data. Walk i reads the row at features + i * stride.
 */
static inline void descend(const struct node **at, int walks, const float *features, size_t stride)
{
    for (uint32_t moved = 1; moved;) {
        moved = 0;
        for (int i = 0; i < walks; i++) {
            struct node node = *at[i];
            uint32_t is_split = node.link != 0;
            float feature = features[i * stride + (node.link & FEATURE_MASK) - is_split];
            at[i] += (node.link >> NODE_FEATURE_BITS) + (is_split & (feature > node.value));
            __builtin_prefetch(at[i]);
            moved |= node.link;
        }
    }
}

double forest_predict(const struct forest *forest, const float *features)
{
    double sum = 0;
    for (int first = 0; first < forest->tree_count; first += WALKS) {
        const struct node *at[WALKS];
        int walks = forest->tree_count - first < WALKS ? forest->tree_count - first : WALKS;
        for (int i = 0; i < walks; i++)
            at[i] = forest->nodes + forest->roots[first + i];
        descend(at, walks, features, 0);
        for (int i = 0; i < walks; i++)
            sum += at[i]->value;
    }
    return sum / forest->tree_count;
}

void forest_predict_rows(const struct forest *forest, const float *features, int feature_count,
                         int rows, double *predictions)
{
    memset(predictions, 0, rows * sizeof *predictions);
    for (int tree = 0; tree < forest->tree_count; tree++) {
        for (int first = 0; first < rows; first += WALKS) {
            const struct node *at[WALKS];
            int walks = rows - first < WALKS ? rows - first : WALKS;
            for (int i = 0; i < walks; i++)
                at[i] = forest->nodes + forest->roots[tree];
            descend(at, walks, features + (size_t)first * feature_count, feature_count);
            for (int i = 0; i < walks; i++)
                predictions[first + i] += at[i]->value;
        }
    }
    for (int row = 0; row < rows; row++)
        predictions[row] /= forest->tree_count;
}
