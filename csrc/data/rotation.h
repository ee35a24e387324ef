/* Takes the rows out of a matrix, and keeps its cross products. */
#ifndef VS_DATA_ROTATION_H
#define VS_DATA_ROTATION_H

#include "base/job.h"
#include "math/matrix.h"

/* Fills the packed `rotated`, which has min(z.rows, z.columns) rows, so that
 *
 *     rotated' rotated = z' z.
 *
 * Up to rounding and the signs of its rows it depends on z only through z' z, so it tells no more
 * about the rows of z than that does. */
vs_status vs_rotate_rows(vs_job *job, vs_matrix z, vs_matrix rotated);

#endif
