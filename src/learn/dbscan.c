#include "learn/dbscan.h"

#include "base/parallel.h"
#include "base/progress.h"
#include "learn/space.h"

#include <stdlib.h>

struct scan {
    const struct space *space;
    neighbour_finder *neighbours_in;
    int least_points;
    struct progress progress;
    uint32_t *cores;    /* for each block, a bit for each point */
    uint32_t *waiting;  /* the same for points that have a neighbour, but no cluster yet */
    uint32_t *fresh;    /* and for cores of the present cluster that have not looked around yet */
    int *stack, height; /* the blocks with such cores */
    int *skips;         /* for a block where none waits: how many after it are known to be so too */
    int *clusters, cluster;
};

/* Some points of one block that look around together, so that each other block is read once. */
struct lookers {
    struct scan *scan;
    int home;
    uint32_t points;
    int counts[BLOCK_POINTS];
};

static uint32_t bit_of(int point)
{
    return 1U << point % BLOCK_POINTS;
}

static uint32_t look(const struct lookers *lookers, int i, int block, uint32_t wanted)
{
    const struct space *space = lookers->scan->space;
    return lookers->scan->neighbours_in(
        &space->points, space_point(space, lookers->home * BLOCK_POINTS + i), block, wanted);
}

static bool count_neighbours(void *context, int block)
{
    struct lookers *lookers = context;
    uint32_t members = space_members(lookers->scan->space, block);
    for (uint32_t left = lookers->points; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        uint32_t near = look(lookers, i, block, members);
        if (near && (lookers->counts[i] += __builtin_popcount(near)) >= lookers->scan->least_points)
            lookers->points &= ~bit_of(i);
    }
    return lookers->points;
}

static int find_cores(void *context, int home, [[maybe_unused]] int thread, struct error *)
{
    struct scan *scan = context;
    uint32_t members = space_members(scan->space, home);
    struct lookers lookers = {scan, home, members, {}};
    space_visit(scan->space, home, nullptr, count_neighbours, &lookers);
    scan->waiting[home] = scan->cores[home] = members & ~lookers.points;
    for (int i = 0; i < BLOCK_POINTS; i++)
        scan->waiting[home] |= lookers.counts[i] > 1 ? bit_of(i) : 0;
    progress_add(&scan->progress, BLOCK_POINTS);
    progress_skip(&scan->progress, __builtin_popcount(lookers.points));
    return 0;
}

static void join(struct scan *scan, int block, uint32_t points)
{
    if (!scan->fresh[block] && points & scan->cores[block])
        scan->stack[scan->height++] = block;
    scan->fresh[block] |= points & scan->cores[block];
    scan->waiting[block] &= ~points;
    for (; points; points &= points - 1)
        scan->clusters[scan->space->rows[block * BLOCK_POINTS + __builtin_ctz(points)]] =
            scan->cluster;
}

/* Without this, each block of a dense cluster would go through nearly all the others. */
static bool any_waiting(void *context, int first, int end)
{
    const struct scan *scan = ((struct lookers *)context)->scan;
    int block = first;
    while (block < end && !scan->waiting[block])
        block += 1 + scan->skips[block];
    if (block > first)
        scan->skips[first] = block - first - 1;
    return block < end;
}

static bool claim_neighbours(void *context, int block)
{
    struct lookers *lookers = context;
    struct scan *scan = lookers->scan;
    for (uint32_t left = lookers->points; left && scan->waiting[block]; left &= left - 1) {
        uint32_t near = look(lookers, __builtin_ctz(left), block, scan->waiting[block]);
        if (near)
            join(scan, block, near);
    }
    return true;
}

/* In the order of the rows, so that a row on two borders goes to the earlier cluster. */
static void form_clusters(struct scan *scan, int rows)
{
    for (int row = 0; row < rows; row++)
        scan->clusters[row] = NOISE;
    for (int row = 0; row < rows; row++) {
        int seed = scan->space->point_of_row[row], block = seed / BLOCK_POINTS;
        if (!(scan->cores[block] & scan->waiting[block] & bit_of(seed)))
            continue;
        join(scan, block, bit_of(seed));
        while (scan->height > 0) {
            int home = scan->stack[--scan->height];
            struct lookers lookers = {scan, home, scan->fresh[home], {}};
            scan->fresh[home] = 0;
            space_visit(scan->space, home, any_waiting, claim_neighbours, &lookers);
            progress_add(&scan->progress, __builtin_popcount(lookers.points));
        }
        scan->cluster++;
    }
}

int dbscan(const struct dataset *dataset, double radius, int least_points, int threads,
           int *clusters, struct error *error)
{
    struct space *space = space_create(dataset, radius);
    size_t blocks = space ? space->points.block_count : 1;
    uint32_t *masks = calloc(blocks, 3 * sizeof *masks);
    struct scan scan = {space, BEST_VARIANT(neighbours_in), least_points,
                        .stack = calloc(blocks, 2 * sizeof(int)), .clusters = clusters};
    int result = -1;
    if (!space || !masks || !scan.stack) {
        error_errno(error, "cannot cluster the rows");
    } else {
        scan.cores = masks;
        scan.waiting = masks + blocks;
        scan.fresh = masks + 2 * blocks;
        scan.skips = scan.stack + blocks;
        progress_start(&scan.progress, "clustering", 2.0 * dataset->rows);
        if ((result = parallel_run((int)blocks, threads, find_cores, &scan, error)) == 0)
            form_clusters(&scan, dataset->rows);
        progress_end(&scan.progress);
    }
    space_destroy(space);
    free(masks);
    free(scan.stack);
    return result < 0 ? -1 : scan.cluster;
}
