/* The normal equations of the second factor's effects, once the first's are eliminated.
 *
 * With w(a, b) the weight of a cell and W(a) that of a level of the first factor, the matrix S has
 * -sum over a of w(a, b) w(a, c) / W(a) off its diagonal, and rows that add up to 0. The root of
 * each component gets the effect 0, which makes the rest positive definite. A small S is
 * factorised. A large one is never formed, and is solved by conjugate gradients. */
#ifndef VS_DATA_ABSORB_SYSTEM_H
#define VS_DATA_ABSORB_SYSTEM_H

#include "data/absorb/cells.h"

enum { VS_MOST_FACTORISED_LEVELS = 2048 };

/* Read by all threads. Memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_cells *cells;
    vs_matrix factor;         /* Cholesky's, if there is one; a root has 1 on the diagonal */
    double *inverse_diagonal; /* otherwise; 0 for a root */
} vs_level_system;

vs_status vs_start_level_system(vs_job *job, const vs_cells *cells, vs_level_system *system);

/* The doubles of scratch space that one solve needs. */
static inline size_t vs_level_scratch(const vs_cells *cells)
{
    return 3 * cells->second_levels;
}

/* Replaces b by the solution x of S x = b. Fails the job if that does not converge. */
vs_status vs_solve_levels(const vs_level_system *system, double *b, double *scratch);

/* The weighted mean, over the rows of one level of the first factor, of a value for each level of
 * the second. */
static inline double vs_mean_in_level(const vs_cells *cells, size_t first, const double *values)
{
    double sum = 0;
    for (size_t i = cells->start[first]; i < cells->start[first + 1]; i++)
        sum += cells->weight[i] * values[cells->second[i]];
    return sum / cells->first_weight[first];
}

#endif
