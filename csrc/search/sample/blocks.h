/* Moves that redraw a few dependent terms at once.
 *
 * One flip at a time is slow to trade two terms for two others, as when x1:a and x1:b stand in for
 * x2:a and x2:b. So each term with a large error leads a *block* of the terms that the chains'
 * draws show to depend on it most. A move flips the leader, and then each of the others only as
 * often as its chance, given those before it, has changed. Memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_BLOCKS_H
#define VS_SEARCH_SAMPLE_BLOCKS_H

#include "search/sample/record.h"
#include "search/sample/walker.h"

enum { VS_MOST_BLOCKS = 32, VS_BLOCK_TERMS = VS_MOST_FLIPPED };

/* The leader is terms[0]. */
typedef struct {
    size_t terms[VS_BLOCK_TERMS];
    size_t size;
    double effort; /* the chance that it is tried, at a pause */

    /* A binary tree of each term's chance of being in, given those before it. The leader is node 1,
     * and node i leads to 2i if its term is out and to 2i + 1 if it is in. */
    double chance[1 << VS_BLOCK_TERMS];
} vs_block;

/* Start it zeroed. */
typedef struct {
    vs_block *blocks; /* the most effort first */
    size_t count;
} vs_blocks;

/* Replaces the blocks. `effort` is by term, and at most 1. */
vs_status vs_learn_blocks(vs_job *job, const vs_records *chains, const double *effort,
                          vs_blocks *blocks);

/* Tries each block with the chance `effort`, by Hastings's rule. Sets `moved` if any move is made.
 */
vs_status vs_redraw_blocks(const vs_blocks *blocks, vs_walker *walker, vs_random *random,
                           bool *moved);

#endif
