/* Work on each value of a matrix. Matrices may have any steps; those given together have one
 * shape. */
#ifndef VS_MATH_ELEMENTWISE_H
#define VS_MATH_ELEMENTWISE_H

#include "base/job.h"
#include "math/matrix.h"

typedef enum { VS_ADD, VS_SUBTRACT, VS_MULTIPLY, VS_DIVIDE } vs_operation;

/* A packed matrix of zeros that the job owns. As with vs_alloc, check the job's status after. */
vs_matrix vs_new_matrix(vs_job *job, size_t rows, size_t columns);

vs_status vs_fill_with_zeros(vs_job *job, vs_matrix a);

vs_status vs_copy_matrix(vs_job *job, vs_matrix from, vs_matrix to);

vs_status vs_elementwise(vs_job *job, vs_operation operation, vs_matrix a, vs_matrix b,
                         vs_matrix result);

/* Fails, naming the place in the matrix called `name`, if a value is NaN or infinite. */
vs_status vs_require_finite(vs_job *job, vs_matrix a, const char *name);

#endif
