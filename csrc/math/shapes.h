/* Checks of shape for the functions of math/linear.h. */
#ifndef VS_MATH_SHAPES_H
#define VS_MATH_SHAPES_H

#include <limits.h>

#include "base/job.h"
#include "math/matrix.h"

static inline vs_status vs_check_size(vs_job *job, vs_matrix a)
{
    if (a.rows > INT_MAX || a.columns > INT_MAX)
        return vs_fail(job, "a %zu x %zu matrix is too large for LAPACK", a.rows, a.columns);
    return VS_OK;
}

static inline vs_status vs_check_output(vs_job *job, vs_matrix output, size_t rows, size_t columns)
{
    if (output.rows != rows || output.columns != columns || !vs_is_packed(output))
        return vs_fail(job, "expected a packed %zu x %zu matrix, not %zu x %zu", rows, columns,
                       output.rows, output.columns);
    return vs_check_size(job, output);
}

#endif
