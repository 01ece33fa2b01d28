#include "learn/search.h"

#include <stdlib.h>
#include <string.h>

static int best_first(const void *left, const void *right)
{
    const struct search_trial *a = left, *b = right;
    if (a->error != b->error)
        return a->error < b->error ? -1 : 1;
    if (a->recipe.forest.trees != b->recipe.forest.trees)
        return a->recipe.forest.trees - b->recipe.forest.trees;
    if (a->recipe.forest.depth != b->recipe.forest.depth)
        return a->recipe.forest.depth - b->recipe.forest.depth;
    return memcmp(left, right, sizeof(struct recipe)); /* any fixed order will do */
}

void search_sort(struct search_trials *trials)
{
    qsort(trials->list, trials->count, sizeof *trials->list, best_first);
}
