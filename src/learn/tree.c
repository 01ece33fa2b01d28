#include "learn/tree.h"

#include "learn/split.h"
#include "model/forest.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCKS = (MAX_MODEL_FEATURES + LANES - 1) / LANES };

/* Gains this close are a tie, which chance decides: else the first features would be favoured. */
static constexpr float tie = 0.99999F;

/* The rows of the sample. Those of a node stand together, in the order of the data set. */
struct sample_rows {
    int *rows, *weights;
    float *targets;
};

struct grower {
    struct histogram histogram;
    const struct ranks *ranks;
    const float *targets;
    struct forest_recipe recipe;
    struct random random;
    struct sample_rows sample, spare;
    struct tally *tallies;
    struct lanes *gathered; /* drawn features, side by side */
    int *counting;          /* 0, 1, 2 and so on */
    struct node *nodes;
    int node_count;
    struct lanes low[MAX_BLOCKS], high[MAX_BLOCKS];
    int features[MAX_BLOCKS * LANES]; /* in the order in which they are tried */
    struct cuts cuts[MAX_BLOCKS];
};

struct choice {
    int feature; /* -1 if no cut helps */
    int cut;
};

struct grower *grower_create(const struct ranks *ranks, const float *targets,
                             const struct forest_recipe *recipe)
{
    size_t rows = ranks->rows;
    size_t row_size = sizeof(struct lanes) + 2 * sizeof(struct node) + sizeof(struct tally) +
                      5 * sizeof(int) + 2 * sizeof(float);
    struct grower *grower = bytes_allocate(sizeof *grower + rows * row_size);
    if (!grower)
        return nullptr;
    *grower = (struct grower){.ranks = ranks, .targets = targets, .recipe = *recipe};
    grower->gathered = (struct lanes *)(grower + 1);
    grower->nodes = (struct node *)(grower->gathered + rows);
    grower->tallies = (struct tally *)(grower->nodes + 2 * rows);
    int *numbers = grower->counting = (int *)(grower->tallies + rows);
    float *values = (float *)(numbers + 5 * rows);
    grower->sample = (struct sample_rows){numbers + rows, numbers + 2 * rows, values};
    grower->spare = (struct sample_rows){numbers + 3 * rows, numbers + 4 * rows, values + rows};
    for (int row = 0; row < ranks->rows; row++)
        grower->counting[row] = row;
    memcpy(grower->high, ranks->highest, ranks->block_count * sizeof *grower->high);
    return grower;
}

void grower_destroy(struct grower *grower)
{
    free(grower);
}

/* Returns the node's mean. Leaves node->tallies null if all of its targets are the same. */
static double weigh(struct grower *grower, struct sample_rows sample, struct split_node *node)
{
    double sum = 0, spread = 0;
    for (int i = 0; i < node->count; i++) {
        node->weight += sample.weights[i];
        sum += sample.weights[i] * ((double)sample.targets[i] - sample.targets[0]);
    }
    double mean = sample.targets[0] + sum / node->weight;
    for (int i = 0; i < node->count; i++)
        spread += sample.weights[i] * fabs(sample.targets[i] - mean);
    if (spread == 0)
        return mean;
    /* Rounding the running sum, not each term, lets no error build up. */
    double scale = split_residual_budget(node->weight) / spread, running = 0;
    int32_t before = 0;
    for (int i = 0; i < node->count; i++) {
        running += sample.weights[i] * (sample.targets[i] - mean);
        int32_t after = i + 1 < node->count ? (int32_t)(running * scale) : 0;
        grower->tallies[i] = (struct tally){sample.weights[i], after - before};
        before = after;
    }
    node->tallies = grower->tallies;
    return mean;
}

/* The best of grower->cuts, which belong to the first `count` of `features`. */
static struct choice choose(struct grower *grower, const int *features, int count)
{
    int blocks = (count + LANES - 1) / LANES, tied[MAX_BLOCKS * LANES], ties = 0;
    float tops[LANES] = {}, top = 0;
    for (int block = 0; block < blocks; block++)
        for (int lane = 0; lane < LANES; lane++)
            tops[lane] = tops[lane] > grower->cuts[block].gain[lane]
                             ? tops[lane]
                             : grower->cuts[block].gain[lane];
    for (int lane = 0; lane < LANES; lane++)
        top = top > tops[lane] ? top : tops[lane];
    for (unsigned i = 0; i < (unsigned)count; i++) {
        tied[ties] = (int)i;
        ties += grower->cuts[i / LANES].gain[i % LANES] > top * tie;
    }
    if (!ties)
        return (struct choice){-1, 0};
    int winner = tied[random_below(&grower->random, ties)];
    return (struct choice){features[winner], grower->cuts[winner / LANES].cut[winner % LANES]};
}

static struct choice try_all(struct grower *grower, const int *rows, const struct split_node *node)
{
    for (int b = 0; b < grower->ranks->block_count; b++) {
        struct split_block block = {ranks_block(grower->ranks, b), rows, grower->low[b],
                                    grower->high[b]};
        BEST_VARIANT(split_find)(node, &block, &grower->histogram, &grower->cuts[b]);
    }
    return choose(grower, grower->features, grower->ranks->feature_count);
}

static void try_gathered(struct grower *grower, const int *rows, const struct split_node *node,
                         const int *features, int count, struct cuts *cuts)
{
    struct split_block block = {.ranks = grower->gathered, .rows = grower->counting};
    memset(grower->gathered, 0, node->count * sizeof *grower->gathered);
    for (int lane = 0; lane < count && lane < LANES; lane++) {
        int b = features[lane] / LANES, source = features[lane] % LANES;
        const struct lanes *ranks = ranks_block(grower->ranks, b);
        block.low.of[lane] = grower->low[b].of[source];
        block.high.of[lane] = grower->high[b].of[source];
        for (int i = 0; i < node->count; i++)
            grower->gathered[i].of[lane] = ranks[rows[i]].of[source];
    }
    BEST_VARIANT(split_find)(node, &block, &grower->histogram, cuts);
}

/* Draws again as long as none of the drawn features can cut the node. */
static struct choice try_drawn(struct grower *grower, const int *rows,
                               const struct split_node *node)
{
    struct choice choice = {-1, 0};
    int *features = grower->features, left = grower->ranks->feature_count;
    for (int count = (int)sqrt(left); left && choice.feature < 0;
         features += count, left -= count) {
        count = count < left ? count : left;
        for (int i = 0; i < count; i++) {
            int other = i + (int)random_below(&grower->random, left - i), drawn = features[other];
            features[other] = features[i];
            features[i] = drawn;
        }
        for (int i = 0; i < count; i += LANES)
            try_gathered(grower, rows, node, features + i, count - i, &grower->cuts[i / LANES]);
        choice = choose(grower, features, count);
    }
    return choice;
}

struct parting {
    int left_count;
    int left_high, right_low; /* the ranks on either side of the cut */
};

static struct parting part(struct grower *grower, struct sample_rows sample, int count,
                           struct choice choice)
{
    const struct lanes *ranks = ranks_block(grower->ranks, choice.feature / LANES);
    struct sample_rows spare = grower->spare;
    int left = 0, right = 0, left_high = 0, right_low = MAX_RANK;
    for (int i = 0; i < count; i++) {
        int rank = ranks[sample.rows[i]].of[choice.feature % LANES];
        int goes_right = rank > choice.cut;
        int if_left = rank & (goes_right - 1), if_right = rank | ((goes_right - 1) & MAX_RANK);
        left_high = if_left > left_high ? if_left : left_high;
        right_low = if_right < right_low ? if_right : right_low;
        /* Writing to both sides spares a branch that cannot be predicted. */
        sample.rows[left] = spare.rows[right] = sample.rows[i];
        sample.weights[left] = spare.weights[right] = sample.weights[i];
        sample.targets[left] = spare.targets[right] = sample.targets[i];
        left += !goes_right;
        right += goes_right;
    }
    memcpy(sample.rows + left, spare.rows, right * sizeof *spare.rows);
    memcpy(sample.weights + left, spare.weights, right * sizeof *spare.weights);
    memcpy(sample.targets + left, spare.targets, right * sizeof *spare.targets);
    return (struct parting){left, left_high, right_low};
}

static void grow(struct grower *grower, int index, int first, int count, int depth)
{
    struct sample_rows sample = {grower->sample.rows + first, grower->sample.weights + first,
                                 grower->sample.targets + first};
    struct split_node node = {.count = count};
    grower->nodes[index] = (struct node){(float)weigh(grower, sample, &node), 0};
    if (!node.tallies || depth == grower->recipe.depth)
        return;
    struct choice choice =
        (grower->recipe.sqrt_features ? try_drawn : try_all)(grower, sample.rows, &node);
    if (choice.feature < 0)
        return;

    struct parting parting = part(grower, sample, count, choice);
    int child = grower->node_count;
    grower->node_count += 2;
    grower->nodes[index] = (struct node){
        ranks_threshold(grower->ranks, choice.feature, parting.left_high, parting.right_low),
        node_link(choice.feature, child - index)};

    uint16_t *low = &grower->low[choice.feature / LANES].of[choice.feature % LANES], old_low = *low;
    uint16_t *high = &grower->high[choice.feature / LANES].of[choice.feature % LANES];
    uint16_t old_high = *high;
    *high = parting.left_high;
    grow(grower, child, first, parting.left_count, depth + 1);
    *high = old_high;
    *low = parting.right_low;
    grow(grower, child + 1, first + parting.left_count, count - parting.left_count, depth + 1);
    *low = old_low;
}

/* Draws as many rows as there are, with replacement, and returns how many differ. */
static int draw_sample(struct grower *grower)
{
    int rows = grower->ranks->rows, count = 0, *draws = grower->spare.weights;
    memset(draws, 0, rows * sizeof *draws);
    for (int i = 0; i < rows; i++)
        draws[random_below(&grower->random, rows)]++;
    for (int row = 0; row < rows; row++) {
        grower->sample.rows[count] = row;
        grower->sample.weights[count] = draws[row];
        grower->sample.targets[count] = grower->targets[row];
        count += draws[row] > 0;
    }
    return count;
}

int grower_grow(struct grower *grower, struct random random, struct bytes *tree,
                struct error *error)
{
    grower->random = random;
    grower->node_count = 1;
    for (int i = 0; i < grower->ranks->feature_count; i++)
        grower->features[i] = i;
    grow(grower, 0, 0, draw_sample(grower), 0);
    if (grower->node_count > MAX_TREE_NODES)
        return error_set(error, "a tree has more than %d nodes; lower --depth", MAX_TREE_NODES);
    tree->size = grower->node_count * sizeof *grower->nodes;
    if (!(tree->data = malloc(tree->size)))
        return error_errno(error, "cannot keep another tree");
    memcpy(tree->data, grower->nodes, tree->size);
    return 0;
}
