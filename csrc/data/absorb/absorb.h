/* Projects the indicators of one or two factors out of columns, without forming them.
 *
 * Each column becomes  within + the effect of the row's first level + that of its second,  by
 * weighted least squares. The column's mean stays in `within`, so that an intercept still has its
 * usual meaning. By the Frisch-Waugh-Lovell theorem, a regression among the `within` columns has
 * the slopes and residuals of one that holds the indicators. */
#ifndef VS_DATA_ABSORB_ABSORB_H
#define VS_DATA_ABSORB_ABSORB_H

#include "data/absorb/cells.h"

typedef struct {
    const vs_row_levels *levels;
    const vs_cells *cells;    /* of those, under the weights */
    const vs_matrix *weights; /* or NULL */
    const vs_matrix *columns; /* finite vectors */
    size_t count;
} vs_absorb_request;

/* Packed, with a column for each that was given. The caller owns the memory. */
typedef struct {
    vs_matrix within;  /* exactly constant, if the indicators span the column to within rounding */
    vs_matrix effects; /* the first factor's levels down, and then the second's */
    double *spread;    /* the weighted root mean square of what was taken off */
} vs_absorbed;

vs_status vs_absorb(vs_job *job, const vs_absorb_request *request, vs_absorbed result);

#endif
