#include "math/householder.h"

#include <string.h>

#include <lapacke.h>

/* Small enough that the BLAS stays on one thread, so that no bit depends on how many it has. */
enum { PANEL_DOUBLES = 8000, PANEL_COLUMNS = 256 };

vs_status vs_reflect(vs_job *job, vs_matrix a, size_t row, size_t column)
{
    if (row + 1 >= a.rows)
        return VS_OK;
    const size_t length = a.rows - row;
    double *v = vs_at(a, row, column), tau = 0, work[PANEL_COLUMNS];
    LAPACKE_dlarfg_work((lapack_int)length, v, v + 1, 1, &tau);
    const double diagonal = v[0];
    v[0] = 1;
    const size_t fit = PANEL_DOUBLES / length + 1, step = fit < PANEL_COLUMNS ? fit : PANEL_COLUMNS;
    for (size_t j = column + 1; tau != 0 && j < a.columns; j += step) {
        const size_t width = a.columns - j < step ? a.columns - j : step;
        LAPACKE_dlarfx_work(LAPACK_COL_MAJOR, 'L', (lapack_int)length, (lapack_int)width, v, tau,
                            vs_at(a, row, j), (lapack_int)a.rows, work);
        VS_TRY(vs_poll(job));
    }
    v[0] = diagonal;
    memset(v + 1, 0, (length - 1) * sizeof *v);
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
    if (order > 0)
        LAPACKE_dtrtrs_work(LAPACK_COL_MAJOR, 'U', 'N', 'N', (lapack_int)order, 1, r.data,
                            (lapack_int)r.rows, b, (lapack_int)order);
}
