#include "math/householder.h"

#include <string.h>

#include "math/dense.h"
#include "math/triangle.h"

enum { VALUES_BETWEEN_POLLS = 1 << 18 };

vs_status vs_reflect(vs_job *job, vs_matrix a, size_t row, size_t column)
{
    if (row + 1 >= a.rows)
        return VS_OK;
    double *head = vs_at(a, row, column);

    /* Columns chosen from a triangle end in zeros, whose rows the reflection leaves alone. */
    size_t length = a.rows - row - 1;
    while (length > 0 && head[length] == 0)
        length--;
    if (length == 0)
        return VS_OK;

    const vs_reflection reflection =
        VS_DISPATCH(job->isa, vs_make_reflection)(head, head + 1, length);
    const size_t step = 4 * (1 + VALUES_BETWEEN_POLLS / 4 / length);
    for (size_t j = column + 1; reflection.tau != 0 && j < a.columns; j += step) {
        const size_t width = vs_least(step, a.columns - j);
        const vs_matrix heads = vs_part(a, row, j, 1, width);
        const vs_matrix tails = vs_part(a, row + 1, j, length, width);
        VS_DISPATCH(job->isa, vs_apply_reflections)(&reflection, 1, heads, tails);
        VS_TRY(vs_poll(job));
    }
    memset(head + 1, 0, length * sizeof *head);
    return VS_OK;
}

double vs_dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t j = 0; j < 4; j++)
            sums[j] += a[i + j] * b[i + j];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void vs_back_substitute(vs_matrix r, size_t order, double *b)
{
    const vs_matrix triangle = vs_part(r, 0, 0, order, order);
    if (vs_is_invertible(triangle))
        vs_solve_upper(VS_ISA_BASELINE, triangle, vs_packed(b, order, 1));
}
