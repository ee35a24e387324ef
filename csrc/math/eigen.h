/* Eigenvalues and eigenvectors of a symmetric matrix. Unlike vs_svd, this can be stopped. */
#ifndef VS_MATH_EIGEN_H
#define VS_MATH_EIGEN_H

#include "base/job.h"
#include "math/matrix.h"

/* a = vectors diag(values) vectors', with the largest value first. Both squares are packed, and a
 * is used up. */
vs_status vs_symmetric_eigen(vs_job *job, vs_matrix a, double *values, vs_matrix vectors);

#endif
