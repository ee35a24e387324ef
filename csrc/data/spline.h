/* Natural cubic splines: cubic between knots, and straight beyond the two boundary knots. */
#ifndef VS_DATA_SPLINE_H
#define VS_DATA_SPLINE_H

#include "base/job.h"
#include "math/matrix.h"

/* Fills the packed x.rows by knots.rows - 1 matrix `basis` with the functions that R's ns() uses,
 * which are 0 at the lower boundary. A missing x gives a row of missing values.
 *
 * The knots rise from one boundary to the other. Only those between the two may repeat. */
vs_status vs_natural_spline(vs_job *job, vs_matrix x, vs_matrix knots, double *basis);

#endif
