/* Moves that redraw a few dependent terms at once.
 *
 * One flip at a time is slow to trade two terms for two others, as when x1:a and x1:b stand in for
 * x2:a and x2:b. So each term with a large error leads a *block* of the terms that the chains'
 * draws show to depend on it most. A move flips the leader, and proposes for the rest what they
 * were in a random draw that agrees with it. Memory belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_BLOCKS_H
#define VS_SEARCH_SAMPLE_BLOCKS_H

#include "search/sample/estimates.h"
#include "search/sample/walker.h"

enum { VS_MOST_BLOCKS = 32, VS_BLOCK_TERMS = VS_MOST_FLIPPED };

/* Bit i of a *pattern* says whether terms[i] is in. The leader is terms[0]. */
typedef struct {
    size_t terms[VS_BLOCK_TERMS];
    size_t size;
    /* By the leader's bit, then the other bits: the pattern's share of the draws in which the
     * leader was so, and running sums of that. */
    double share[2][1 << (VS_BLOCK_TERMS - 1)];
    double sums[2][1 << (VS_BLOCK_TERMS - 1)];
} vs_block;

/* Start it zeroed. */
typedef struct {
    vs_block *blocks;
    size_t count;
} vs_blocks;

/* Replaces the blocks. */
vs_status vs_learn_blocks(vs_job *job, const vs_records *chains, const vs_pooled *pooled,
                          vs_blocks *blocks);

/* Tries a move by Hastings's rule, and sets `moved` if it is made. */
vs_status vs_redraw_block(const vs_block *block, vs_walker *walker, vs_random *random, bool *moved);

#endif
