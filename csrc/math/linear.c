#include "math/linear.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#include <cblas.h>
#include <lapacke.h>

#include "math/elementwise.h"

/* Pieces of these sizes run at the library's full speed, and take milliseconds. */
enum { TILE = 1024, TILE_DEPTH = 256, BLOCK_ROWS = 512, PANEL = VS_QR_PANEL };

static vs_status check_size(vs_job *job, vs_matrix a)
{
    if (a.rows > INT_MAX || a.columns > INT_MAX)
        return vs_fail(job, "a %zu x %zu matrix is too large for LAPACK", a.rows, a.columns);
    return VS_OK;
}

static vs_status check_output(vs_job *job, vs_matrix output, size_t rows, size_t columns)
{
    if (output.rows != rows || output.columns != columns || !vs_is_packed(output))
        return vs_fail(job, "expected a packed %zu x %zu matrix, not %zu x %zu", rows, columns,
                       output.rows, output.columns);
    return check_size(job, output);
}

static vs_status fill_with_zeros(vs_job *job, vs_matrix a)
{
    double zero = 0;
    return vs_copy_matrix(job, vs_repeated(&zero, a.rows, a.columns), a);
}

static vs_status packed_copy(vs_job *job, vs_matrix a, vs_matrix *copy)
{
    *copy = vs_new_matrix(job, a.rows, a.columns);
    VS_TRY(vs_job_status(job));
    return vs_copy_matrix(job, a, *copy);
}

/* Products. */

static bool is_column_major(vs_matrix a)
{
    return a.row_step == 1 && a.column_step >= (ptrdiff_t)a.rows && a.column_step <= INT_MAX;
}

/* Leaves `a` as BLAS can read it, directly or transposed. Any copy is left in `*copy`. */
static vs_status prepare_operand(vs_job *job, vs_matrix *a, double **copy)
{
    if (is_column_major(*a) || is_column_major(vs_transposed(*a)))
        return VS_OK;
    VS_TRY(packed_copy(job, *a, a));
    *copy = a->data;
    return VS_OK;
}

static void add_product(vs_matrix a, vs_matrix b, vs_matrix sum)
{
    const bool a_direct = is_column_major(a), b_direct = is_column_major(b);
    cblas_dgemm(CblasColMajor, a_direct ? CblasNoTrans : CblasTrans,
                b_direct ? CblasNoTrans : CblasTrans, (int)a.rows, (int)b.columns, (int)a.columns,
                1, a.data, (int)(a_direct ? a.column_step : a.row_step), b.data,
                (int)(b_direct ? b.column_step : b.row_step), 1, sum.data, (int)sum.column_step);
}

vs_status vs_multiply(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix product)
{
    if (a.columns != b.rows)
        return vs_fail(job,
                       "cannot multiply a %zu x %zu matrix by a %zu x %zu one; the first needs as "
                       "many columns as the second has rows",
                       a.rows, a.columns, b.rows, b.columns);
    VS_TRY(check_size(job, a));
    VS_TRY(check_output(job, product, a.rows, b.columns));
    product = vs_packed(product.data, product.rows, product.columns);
    VS_TRY(fill_with_zeros(job, product));
    double *a_copy = NULL, *b_copy = NULL;
    VS_TRY(prepare_operand(job, &a, &a_copy));
    VS_TRY(prepare_operand(job, &b, &b_copy));
    for (size_t j = 0; j < b.columns; j += TILE)
        for (size_t i = 0; i < a.rows; i += TILE)
            for (size_t k = 0; k < a.columns; k += TILE_DEPTH) {
                const size_t rows = vs_least(TILE, a.rows - i),
                             columns = vs_least(TILE, b.columns - j);
                const size_t depth = vs_least(TILE_DEPTH, a.columns - k);
                add_product(vs_part(a, i, k, rows, depth), vs_part(b, k, j, depth, columns),
                            vs_part(product, i, j, rows, columns));
                VS_TRY(vs_poll(job));
            }
    vs_free(job, a_copy);
    vs_free(job, b_copy);
    return VS_OK;
}

/* QR. */

vs_status vs_absorb_rows(vs_job *job, vs_matrix top, vs_matrix block, double *work)
{
    const int d = (int)top.rows, rows = (int)block.rows;
    double factors[PANEL * PANEL];
    const size_t step = top.rows > 128 ? PANEL : PANEL / 2; /* narrow ones suit few columns */
    for (size_t j = 0; j < top.rows; j += step) {
        const size_t width = vs_least(step, top.rows - j), rest = top.columns - j - width;
        LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, rows, (int)width, 0, (int)width, vs_at(top, j, j), d,
                            vs_at(block, 0, j), rows, factors, PANEL, work);
        if (rest > 0)
            LAPACKE_dtpmqrt_work(LAPACK_COL_MAJOR, 'L', 'T', rows, (int)rest, (int)width, 0,
                                 (int)width, vs_at(block, 0, j), rows, factors, PANEL,
                                 vs_at(top, j, j + width), d, vs_at(block, 0, j + width), rows,
                                 work);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

static vs_status triangulate(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix top)
{
    double *rows = vs_new_matrix(job, vs_least(BLOCK_ROWS, a.rows), top.columns).data;
    double *work = vs_new_matrix(job, PANEL, top.columns).data;
    VS_TRY(vs_job_status(job));
    VS_TRY(fill_with_zeros(job, top));
    for (size_t i = 0; i < a.rows && a.columns > 0; i += BLOCK_ROWS) {
        const size_t count = vs_least(BLOCK_ROWS, a.rows - i);
        const vs_matrix block = vs_packed(rows, count, top.columns);
        VS_TRY(vs_copy_matrix(job, vs_part(a, i, 0, count, a.columns), block));
        VS_TRY(vs_copy_matrix(job, vs_part(b, i, 0, count, b.columns),
                              vs_part(block, 0, a.columns, count, b.columns)));
        VS_TRY(vs_absorb_rows(job, top, block, work));
    }
    vs_free(job, rows);
    vs_free(job, work);
    return VS_OK;
}

vs_status vs_qr_triangle(vs_job *job, vs_matrix a, vs_matrix triangle)
{
    VS_TRY(check_output(job, triangle, a.columns, a.columns));
    return triangulate(job, a, vs_part(a, 0, 0, a.rows, 0), triangle);
}

vs_status vs_solve_triangle(vs_job *job, vs_matrix triangle, bool transposed, vs_matrix b)
{
    const size_t d = triangle.rows;
    VS_TRY(check_output(job, triangle, d, d));
    VS_TRY(check_output(job, b, d, b.columns));
    const size_t width = 1 + (size_t)TILE * TILE * TILE_DEPTH / ((d + PANEL) * (d + PANEL) * 4);
    for (size_t j = 0; j < b.columns && d > 0; j += width) {
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, transposed ? CblasTrans : CblasNoTrans,
                    CblasNonUnit, (int)d, (int)vs_least(width, b.columns - j), 1, triangle.data,
                    (int)d, vs_at(b, 0, j), (int)d);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* Scales the triangle's columns to length 1, so that its condition does not depend on units. The
 * rounding of a QR of n rows grows about as sqrt(n). */
static vs_status require_full_rank(vs_job *job, vs_matrix triangle, size_t n)
{
    const int d = (int)triangle.rows;
    double *work = VS_NEW(job, double, 3 * triangle.rows);
    lapack_int *integers = VS_NEW(job, lapack_int, triangle.rows);
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j < triangle.columns; j++) {
        double *column = vs_at(triangle, 0, j);
        const double length = cblas_dnrm2((int)j + 1, column, 1);
        if (!isfinite(length))
            return vs_fail(job, "column %zu is too large to solve with; rescale it", j + 1);
        for (size_t i = 0; i <= j && length > 0; i++)
            column[i] /= length;
        VS_TRY(vs_poll(job));
    }
    double inverse_condition = 0;
    LAPACKE_dtrcon_work(LAPACK_COL_MAJOR, '1', 'U', 'N', d, triangle.data, d, &inverse_condition,
                        work, integers);
    vs_free(job, work);
    vs_free(job, integers);
    if (inverse_condition > DBL_EPSILON * sqrt((double)n))
        return VS_OK;
    return vs_fail(job, "the %zu x %d matrix is singular: its columns depend on each other", n, d);
}

/* Copies [a | b] with each row scaled by a power of two, so that a's largest value in it is near 1.
 * QR would otherwise lose the small equations of a square system in the rounding of the large. */
static vs_status balance_rows(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix both)
{
    for (size_t i = 0; i < a.rows; i++) {
        double largest = DBL_MIN;
        for (size_t j = 0; j < a.columns; j++)
            largest = fmax(largest, fabs(*vs_at(a, i, j)));
        const double scale = ldexp(1, -ilogb(largest));
        for (size_t j = 0; j < both.columns; j++)
            *vs_at(both, i, j) =
                scale * (j < a.columns ? *vs_at(a, i, j) : *vs_at(b, i, j - a.columns));
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_solve(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix x)
{
    const size_t d = a.columns;
    if (a.rows != b.rows || a.rows < d)
        return vs_fail(job, "cannot solve a %zu x %zu matrix for a %zu x %zu right side; %s",
                       a.rows, d, b.rows, b.columns,
                       a.rows < d ? "it needs at least as many rows as columns"
                                  : "they need the same number of rows");
    VS_TRY(check_output(job, x, d, b.columns));
    VS_TRY(check_size(job, vs_packed(NULL, d, d + b.columns)));
    VS_TRY(vs_require_finite(job, a, "the matrix"));
    VS_TRY(vs_require_finite(job, b, "b"));
    if (d == 0)
        return VS_OK;
    const vs_matrix top = vs_new_matrix(job, d, d + b.columns);
    const vs_matrix both = vs_transposed(vs_new_matrix(job, top.columns, a.rows == d ? d : 0));
    VS_TRY(vs_job_status(job));
    if (a.rows == d) {
        VS_TRY(balance_rows(job, a, b, both));
        a = vs_part(both, 0, 0, d, d);
        b = vs_part(both, 0, d, d, b.columns);
    }
    VS_TRY(triangulate(job, a, b, top));
    vs_free(job, both.data);
    const vs_matrix triangle = vs_part(top, 0, 0, d, d);
    VS_TRY(vs_copy_matrix(job, vs_part(top, 0, d, d, b.columns), x));
    VS_TRY(vs_solve_triangle(job, triangle, false, x));
    VS_TRY(require_full_rank(job, triangle, a.rows));
    vs_free(job, top.data);
    return VS_OK;
}

/* Singular values. */

/* Golub and Kahan's reduction of a packed square, a reflection at a time: dgebrd cannot be
 * stopped. `work` holds two columns. */
static vs_status bidiagonalise(vs_job *job, vs_matrix a, double *diagonal, double *above,
                               double *work)
{
    const int d = (int)a.rows;
    double *vector = work + d, scale = 0;
    for (size_t j = 0; j + 1 < a.rows; j++) {
        const int rest = d - (int)j - 1;
        cblas_dcopy(rest + 1, vs_at(a, j, j), 1, vector, 1);
        LAPACKE_dlarfg_work(rest + 1, vector, vector + 1, 1, &scale);
        diagonal[j] = vector[0];
        vector[0] = 1;
        LAPACKE_dlarfx_work(LAPACK_COL_MAJOR, 'L', rest + 1, rest, vector, scale,
                            vs_at(a, j, j + 1), d, work);
        VS_TRY(vs_poll(job));

        cblas_dcopy(rest, vs_at(a, j, j + 1), d, vector, 1);
        LAPACKE_dlarfg_work(rest, vector, vector + 1, 1, &scale);
        above[j] = vector[0];
        vector[0] = 1;
        LAPACKE_dlarfx_work(LAPACK_COL_MAJOR, 'R', rest, rest, vector, scale,
                            vs_at(a, j + 1, j + 1), d, work);
        VS_TRY(vs_poll(job));
    }
    diagonal[d - 1] = *vs_at(a, a.rows - 1, a.rows - 1);
    return VS_OK;
}

vs_status vs_singular_values(vs_job *job, vs_matrix a, double *values)
{
    VS_TRY(check_size(job, a));
    VS_TRY(vs_require_finite(job, a, "the matrix"));
    if (a.rows < a.columns)
        a = vs_transposed(a);
    const size_t d = a.columns;
    if (d == 0)
        return VS_OK;
    const vs_matrix square = vs_new_matrix(job, d, d);
    double *above = VS_NEW(job, double, 5 * d);
    VS_TRY(vs_job_status(job));
    double *work = above + d;
    VS_TRY(a.rows == d ? vs_copy_matrix(job, a, square) : vs_qr_triangle(job, a, square));
    VS_TRY(bidiagonalise(job, square, values, above, work));
    for (size_t j = 0; j < d; j++)
        if (!isfinite(values[j]) || !isfinite(above[j]))
            return vs_fail(job, "the singular values overflow; rescale the matrix");
    if (LAPACKE_dbdsqr_work(LAPACK_COL_MAJOR, 'U', (int)d, 0, 0, 0, values, above, NULL, 1, NULL, 1,
                            NULL, 1, work) != 0)
        return vs_fail(job, "the singular values did not converge");
    vs_free(job, square.data);
    vs_free(job, above);
    return VS_OK;
}

vs_status vs_svd(vs_job *job, vs_matrix a, vs_matrix left, double *values, vs_matrix right)
{
    const size_t r = vs_least(a.rows, a.columns);
    VS_TRY(check_output(job, left, a.rows, r));
    VS_TRY(check_output(job, right, a.columns, r));
    VS_TRY(vs_require_finite(job, a, "the matrix"));
    if (r == 0)
        return VS_OK;
    const int m = (int)a.rows, n = (int)a.columns;
    double wanted = 0;
    VS_TRY(packed_copy(job, a, &a));
    const vs_matrix rotation = vs_new_matrix(job, r, a.columns);
    VS_TRY(vs_job_status(job));
    LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'S', 'S', m, n, a.data, m, values, left.data, m,
                        rotation.data, (int)r, &wanted, -1);
    if (!(wanted >= 1 && wanted <= INT_MAX))
        return vs_fail(job, "a %d x %d matrix is too large for LAPACK", m, n);
    double *work = VS_NEW(job, double, (size_t)wanted);
    VS_TRY(vs_job_status(job));
    if (LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'S', 'S', m, n, a.data, m, values, left.data, m,
                            rotation.data, (int)r, work, (int)wanted) != 0)
        return vs_fail(job, "the singular values did not converge");
    VS_TRY(vs_copy_matrix(job, vs_transposed(rotation), right));
    vs_free(job, a.data);
    vs_free(job, rotation.data);
    vs_free(job, work);
    return VS_OK;
}
