/* What the absorbed factors mean for rows that are to be predicted. */
#ifndef VS_DATA_ABSORB_NEW_ROWS_H
#define VS_DATA_ABSORB_NEW_ROWS_H

#include "data/absorb/cells.h"

/* Makes the first level missing in each row whose levels are missing or in different components.
 * Returns the first row of the second kind, or rows->rows if there is none. */
size_t vs_hide_unconnected(const vs_cells *cells, vs_row_levels *rows);

/* Takes the effects of each row's levels (data/absorb/absorb.h) off a column. A row with a missing
 * first level gets NaN. */
void vs_subtract_effects(const vs_row_levels *rows, const double *effects, vs_matrix column,
                         double *within);

/* The variance of each row's estimated effects over that of an error of weight 1, less the part
 * that an intercept alone would have. */
vs_status vs_level_variances(vs_job *job, const vs_cells *cells, const vs_row_levels *rows,
                             double *variances);

#endif
