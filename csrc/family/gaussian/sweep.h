/* The cross products of [X, y], swept on a model's columns. Of that symmetric matrix only these
 * parts are kept: the rows of the model's columns, the diagonal, the response's column, and the
 * blocks of terms of several columns. For a column outside the model the diagonal holds its pivot;
 * for one inside, minus its element of the inverse. Either way, flipping the column would leave
 *
 *     Q - cross^2 / diagonal.
 *
 * The model's aliased columns (model/overlap.h) are not swept, and look like columns outside it.
 *
 * A flip costs O(columns x k). Rounding errors add up, so `inflation` and `largest_q` record how
 * large they may have become since the sweep was last cleared. */
#ifndef VS_FAMILY_GAUSSIAN_SWEEP_H
#define VS_FAMILY_GAUSSIAN_SWEEP_H

#include "family/gaussian/part.h"
#include "model/overlap.h"

typedef struct {
    double *values;
    size_t column;
    double product, multiple; /* scratch, for the flip in hand */
} vs_swept_row;

/* The last flip, while the other rows have yet to follow it. A sampler undoes most flips at once,
 * and those then never touch the rows. */
typedef struct {
    bool is_pending;
    size_t column;
    double reciprocal; /* of the pivot */

    /* As they were before it. */
    double *diagonal;
    double *cross;
    double q;
    double inflation;
    double largest_q;
} vs_last_flip;

typedef struct {
    const vs_gram *gram; /* the cache's, or the part's */
    vs_gram_cache cache;
    vs_gram_part part;
    vs_swept_row *rows; /* `count` are in use, and `made` have their memory */
    size_t count, made;
    size_t *aliased, aliased_count;
    double *diagonal, *cross, *blocks, q;
    double *inside;    /* by column, 1 or 0 */
    double *pivot_row; /* of the last flip */
    double *residual;  /* scratch, as long as a column of z */
    double *block;     /* scratch, for the columns that a flip would sweep */
    size_t *block_slots, block_room, widest_term;
    double inflation;         /* the largest element of the inverse's diagonal so far */
    double dropped_inflation; /* the largest of a column that has left for good */
    double largest_q;
    double log_determinant; /* only under dilution */
    size_t flips;
    vs_last_flip last;
    bool broken; /* by a pivot too small to sweep on; only clearing mends it */
} vs_sweep;

vs_status vs_sweep_start(const vs_gram *gram, vs_sweep *sweep);
void vs_sweep_clear(vs_sweep *sweep);

/* Turns to a few columns alone, each known by its place in the list, or with NULL to all. The sweep
 * must then be cleared. */
vs_status vs_sweep_narrow(vs_sweep *sweep, const size_t *columns, size_t count);

/* A column's cross products; NULL when the job has failed. */
static inline const double *vs_sweep_products(vs_sweep *sweep, size_t column)
{
    if (sweep->gram->chosen)
        return vs_part_products(&sweep->part, column);
    return vs_gram_column(&sweep->cache, column, sweep->count);
}

/* Frees most of its memory. It cannot be used again. */
void vs_sweep_finish(vs_sweep *sweep);

/* Computes Q and `cross` afresh from the residuals, so that their errors are in proportion to this
 * Q however small it is. */
void vs_sweep_polish(vs_sweep *sweep);

/* What flipping a term would leave. If it may overlap, a column with a pivot below `least_pivot`
 * counts as aliased; otherwise such a pivot makes Q NaN. */
vs_fit_summary vs_sweep_flipped(vs_sweep *sweep, size_t term, bool is_present, double least_pivot);

/* Likewise for up to VS_MOST_FLIPPED columns, where terms never overlap and cross products need no
 * fetch. Those that leave must come first. */
vs_fit_summary vs_sweep_flipped_columns(vs_sweep *sweep, const size_t *columns, size_t count,
                                        double least_pivot);

/* Adds a term to the sweep, or drops it. */
vs_status vs_sweep_term(vs_sweep *sweep, size_t term, bool adds);

/* For sweep.c: sweeps one column, or leaves it outside if its pivot is too small. */
VS_DECLARE_PER_ISA(vs_status, vs_sweep_flip, (vs_sweep * sweep, size_t column));

/* Brings the rows up to date with the last flip, as they must be before they are read. */
VS_DECLARE_PER_ISA(void, vs_sweep_settle, (vs_sweep * sweep));

/* For vs_sweep_flip: finds memory for one more row, and updates the blocks from the pivot row. */
vs_status vs_sweep_make_row(vs_sweep *sweep);
void vs_sweep_update_blocks(vs_sweep *sweep, double reciprocal);

#endif
