/* Upper triangles: solving with one, inverting one, and finding Cholesky's. Like the kernels of
 * math/dense.h, these are safe on any thread, never poll, and want a row_step of 1. What lies below
 * a triangle's diagonal never matters. */
#ifndef VS_MATH_TRIANGLE_H
#define VS_MATH_TRIANGLE_H

#include "base/isa.h"
#include "math/matrix.h"

/* Whether the diagonal holds no zero. Solves and inverses divide by it. */
bool vs_is_invertible(vs_matrix r);

/* These replace b by the solution x of R x = b, and of R' x = b. */
void vs_solve_upper(vs_isa isa, vs_matrix r, vs_matrix b);
void vs_solve_upper_transposed(vs_isa isa, vs_matrix r, vs_matrix b);

/* Fills the square `inverse`, with zeros below its diagonal. It must not overlap r. */
void vs_invert_upper(vs_isa isa, vs_matrix r, vs_matrix inverse);

/* Replaces the symmetric a, of which it reads the upper triangle, by the R with R'R = a, with zeros
 * below the diagonal. The first `done` columns must be R's already: pass 0, or grow a factor a few
 * columns at a time. Returns the number of R's columns that exist, which is below a.columns if a
 * is not positive definite. */
size_t vs_cholesky(vs_isa isa, vs_matrix a, size_t done);

#endif
