/* Linear algebra of any size, on the kernels of math/dense.h. Shapes are checked, and long work is
 * cut into pieces with a poll between them. Any thread of the job may call these. The one that
 * started the job shares large pieces among its threads, which changes no bit.
 *
 * Inputs may have any steps, so vs_transposed(a) is free. Outputs must be packed, and must not
 * overlap the inputs. */
#ifndef VS_MATH_LINEAR_H
#define VS_MATH_LINEAR_H

#include "base/job.h"
#include "math/matrix.h"

/* product = a b */
vs_status vs_multiply(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix product);

/* Updates `top`, which is [R | Q'b] for the rows seen so far, with a block of further rows, which
 * it uses up. Both are packed. */
vs_status vs_absorb_rows(vs_job *job, vs_matrix top, vs_matrix block);

/* The R of a = Q R, as a square of a.columns with zeros below the diagonal. The signs of its rows
 * are arbitrary. It reads a block of rows at a time, so a tall matrix is never copied. */
vs_status vs_qr_triangle(vs_job *job, vs_matrix a, vs_matrix triangle);

/* Replaces b by the solution x of R x = b, or of R' x = b, for a packed upper triangle R. */
vs_status vs_solve_triangle(vs_job *job, vs_matrix triangle, bool transposed, vs_matrix b);

/* The x that minimises |a x - b|. Fails unless a's columns are independent to working precision,
 * whatever their units. */
vs_status vs_solve(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix x);

/* The r = min(rows, columns) singular values of a, largest first. */
vs_status vs_singular_values(vs_job *job, vs_matrix a, double *values);

/* a = left diag(values) right', with left of rows x r and right of columns x r. It ends with one
 * LAPACK call, which cannot be stopped: give it triangles, not tall data. */
vs_status vs_svd(vs_job *job, vs_matrix a, vs_matrix left, double *values, vs_matrix right);

#endif
