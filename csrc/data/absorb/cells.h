/* How the rows fall among the levels of one or two absorbed factors.
 *
 * A *cell* is a pair of levels that some row has. Cells join the levels into connected components.
 * Within a component a constant can move from one factor's effects to the other's, so each costs
 * the indicators one of their rank, and no row with levels from two components is identified. */
#ifndef VS_DATA_ABSORB_CELLS_H
#define VS_DATA_ABSORB_CELLS_H

#include <stdint.h>

#include "base/job.h"
#include "math/matrix.h"

/* Each row's levels, from 0. Memory belongs to the job. */
typedef struct {
    size_t rows;
    size_t first_levels;  /* this factor should be the one with more */
    size_t second_levels; /* 1 if there is no second factor */
    uint32_t *first;
    uint32_t *second;
} vs_row_levels;

/* Stands for a missing level. */
#define VS_NO_LEVEL UINT32_MAX

/* Reads codes from 1 to `levels`, or NaN. Without `codes`, every row has the first level. */
vs_status vs_read_levels(vs_job *job, const vs_matrix *codes, size_t rows, size_t levels,
                         uint32_t **read);

/* Memory belongs to the job. */
typedef struct {
    size_t first_levels;
    size_t second_levels;
    size_t *start;    /* by level of the first factor, and one more: where its cells begin */
    uint32_t *second; /* by cell */
    double *weight;   /* by cell: the sum of its rows' */

    double *first_weight; /* by level of the first factor */
    double total_weight;
    uint32_t *root; /* by level of the second factor: the first of those in its component */
    size_t components;
} vs_cells;

/* From rows with no missing level, in which every level occurs. They may be cells themselves.
 * `weights` are positive, or NULL for ones. */
vs_status vs_find_cells(vs_job *job, const vs_row_levels *rows, const vs_matrix *weights,
                        vs_cells *cells);

/* Of the indicators of all the levels, which span the intercept. */
static inline size_t vs_indicator_rank(const vs_cells *cells)
{
    return cells->first_levels + cells->second_levels - cells->components;
}

static inline bool vs_are_connected(const vs_cells *cells, size_t first, size_t second)
{
    return cells->root[cells->second[cells->start[first]]] == cells->root[second];
}

#endif
