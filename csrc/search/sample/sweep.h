/* The cross products of [X, y], swept on a model's columns. Of that symmetric matrix only these
 * parts are kept: the rows of the model's columns, the diagonal, the response's column, and the
 * blocks of terms of several columns. For a column outside the model the diagonal holds its pivot;
 * for one inside, minus its element of the inverse. Either way, flipping the column would leave
 *
 *     Q - cross^2 / diagonal.
 *
 * A flip costs O(columns x k). Rounding errors add up, so `inflation` and `largest_q` record how
 * large they may have become since the sweep was last cleared. */
#ifndef VS_SEARCH_SAMPLE_SWEEP_H
#define VS_SEARCH_SAMPLE_SWEEP_H

#include "search/sample/space.h"

typedef struct {
    double *values;
    size_t column;
    double product, multiple; /* scratch, for the flip in hand */
} vs_swept_row;

typedef struct {
    const vs_space *space;
    vs_gram_cache cache;
    vs_swept_row *rows; /* `count` are in use, and `made` have their memory */
    size_t count, made;
    double *diagonal, *cross, *blocks, q;
    double *inside;    /* by column, 1 or 0 */
    double *pivot_row; /* of the last flip */
    double *residual;  /* scratch, as long as a column of z */
    double inflation;  /* the largest element of the inverse's diagonal so far */
    double largest_q;
    size_t flips;
    bool broken; /* by a pivot too small to sweep on; only clearing mends it */
} vs_sweep;

vs_status vs_sweep_start(const vs_space *space, vs_sweep *sweep);
void vs_sweep_clear(vs_sweep *sweep);

/* Computes Q and `cross` afresh from the residuals, so that their errors are in proportion to this
 * Q however small it is. */
void vs_sweep_polish(vs_sweep *sweep);

/* The Q that flipping a term would leave; NaN if it would meet a pivot below `least_pivot`.
 * `scratch` holds the square of the term's width plus one. */
double vs_sweep_flipped_q(const vs_sweep *sweep, size_t term, double least_pivot, double *scratch);

VS_DECLARE_PER_ISA(vs_status, vs_sweep_flip, (vs_sweep * sweep, size_t column));

/* For vs_sweep_flip: finds memory for one more row, and updates the blocks from the pivot row. */
vs_status vs_sweep_make_row(vs_sweep *sweep);
void vs_sweep_update_blocks(vs_sweep *sweep, double reciprocal);

#endif
