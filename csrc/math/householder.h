/* QR one column at a time, for callers that choose or skip columns as they go. */
#ifndef VS_MATH_HOUSEHOLDER_H
#define VS_MATH_HOUSEHOLDER_H

#include "base/job.h"
#include "math/matrix.h"

/* Reflects rows `row` onwards of a packed matrix so that `column` is zero below `row`. Only that
 * column and the later ones change. */
vs_status vs_reflect(vs_job *job, vs_matrix a, size_t row, size_t column);

double vs_dot(const double *a, const double *b, size_t count);

/* The squared length of a column of a packed matrix, from `row` down. */
static inline double vs_square_below(vs_matrix a, size_t row, size_t column)
{
    return row < a.rows ? vs_dot(vs_at(a, row, column), vs_at(a, row, column), a.rows - row) : 0;
}

/* Solves R x = b in place, for the leading `order` rows and columns of the upper triangle r.
 * With a zero on their diagonal, b stays as it is. */
void vs_back_substitute(vs_matrix r, size_t order, double *b);

#endif
