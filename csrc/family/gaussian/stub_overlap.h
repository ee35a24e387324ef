/* The second pass where a stub's included terms overlap.
 *
 * The tree leaves their aliased columns out, so its slopes are 0 there. The slopes of least length
 * are those less their part in the null space, which all of a stub's models share. That is a linear
 * map, so it is applied once, to the stub's moments. */
#ifndef VS_FAMILY_GAUSSIAN_STUB_OVERLAP_H
#define VS_FAMILY_GAUSSIAN_STUB_OVERLAP_H

#include "model/overlap.h"

/* Moments of order m are an array: first the sum of E(s sigma^2), and then for each position i up
 * to m a row, with its `cross` and its `second` against positions 0 to i (family/subtrees.h). */
static inline size_t vs_moment_row(size_t position)
{
    return 1 + position * (position + 3) / 2;
}

typedef struct {
    const size_t *terms; /* the included ones */
    size_t size, rank;
    size_t *positions; /* z's column at each position from 1 to `top`, with room for the rest */
    size_t top;
} vs_stub_columns;

/* Remembers recent null spaces. One for each thread; its memory belongs to the job. */
typedef struct vs_projector vs_projector;

/* `reference` is by column. Returns NULL if the job fails. */
vs_projector *vs_new_projector(vs_job *job, const vs_problem *problem, const double *reference);

bool vs_stub_overlaps(const vs_problem *problem, const vs_stub_columns *stub);

/* Lists the aliased columns after the stub's own. `reference` starts as a copy of the projector's,
 * and becomes slopes with the same fitted values that are 0 on those columns, as the tree's are. */
vs_status vs_add_aliased(vs_projector *projector, vs_stub_columns *stub, double *reference);

/* Turns moments about that reference into those of the slopes of least length, about the
 * projector's own. Element e is at moments[e * step]. */
vs_status vs_project_moments(vs_projector *projector, const vs_stub_columns *stub, double *moments,
                             size_t step);

#endif
