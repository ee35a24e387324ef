#include "math/linear.h"

#include <float.h>
#include <math.h>

#include <lapacke.h>

#include "base/threads.h"
#include "math/dense.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/shapes.h"
#include "math/triangle.h"

/* Multiplications that take a millisecond or two: worth a thread, and due for a poll. */
enum { PIECE_OF_WORK = 1 << 24 };

static size_t pieces_of(size_t count, size_t piece)
{
    return (count + piece - 1) / piece;
}

/* Products. A task is one block of the result. */

enum { PRODUCT_BLOCK = 384, PRODUCT_DEPTH = 256 };

typedef struct {
    vs_job *job;
    vs_matrix a, b, product;
    size_t block_rows;
} multiplication;

static vs_status multiply_block(void *data, size_t block, size_t worker)
{
    (void)worker;
    const multiplication *self = data;
    const size_t blocks_down = pieces_of(self->a.rows, self->block_rows);
    const size_t i = block % blocks_down * self->block_rows;
    const size_t j = block / blocks_down * PRODUCT_BLOCK;
    const size_t rows = vs_least(self->block_rows, self->a.rows - i);
    const size_t columns = vs_least(PRODUCT_BLOCK, self->b.columns - j);
    const vs_matrix sum = vs_part(self->product, i, j, rows, columns);
    VS_TRY(vs_fill_with_zeros(self->job, sum));
    for (size_t k = 0; k < self->a.columns; k += PRODUCT_DEPTH) {
        const size_t depth = vs_least(PRODUCT_DEPTH, self->a.columns - k);
        const vs_matrix a = vs_part(self->a, i, k, rows, depth);
        const vs_matrix b = vs_part(self->b, k, j, depth, columns);
        VS_DISPATCH(self->job->isa, vs_add_product)(1, a, b, sum);
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

vs_status vs_multiply(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix product)
{
    if (a.columns != b.rows)
        return vs_fail(job,
                       "cannot multiply a %zu x %zu matrix by a %zu x %zu one; the first needs as "
                       "many columns as the second has rows",
                       a.rows, a.columns, b.rows, b.columns);
    VS_TRY(vs_check_output(job, product, a.rows, b.columns));
    /* A thin product gets taller blocks. Reading a costs as much as 16 columns of b. */
    const size_t row_work = (a.columns + 1) * (vs_least(PRODUCT_BLOCK, b.columns) + 16);
    const size_t block_rows = PRODUCT_BLOCK * (1 + PIECE_OF_WORK / PRODUCT_BLOCK / row_work);
    multiplication self = {job, a, b, product, block_rows};
    const size_t blocks = pieces_of(a.rows, block_rows) * pieces_of(b.columns, PRODUCT_BLOCK);
    return vs_parallel(job, blocks, multiply_block, &self);
}

/* QR. The reflections of a panel of columns are found first, and then applied to all the later
 * columns, which threads can share. */

enum { PANEL = 128, GROUP = 8, BLOCK_ROWS = 512 };

typedef struct {
    vs_job *job;
    vs_matrix top, block;
    size_t first, end; /* the panel's columns */
    size_t task_columns;
    vs_reflection reflections[PANEL];
} panel;

/* Applies the panel's reflections from `from` up to `to`, to `count` columns from `column` on. */
static void reflect_columns(const panel *self, size_t from, size_t to, size_t column, size_t count)
{
    const vs_reflection *reflections = self->reflections + (from - self->first);
    const vs_matrix heads = vs_part(self->top, from, column, to - from, count);
    const vs_matrix tails = vs_part(self->block, 0, column, self->block.rows, count);
    VS_DISPATCH(self->job->isa, vs_apply_reflections)(reflections, to - from, heads, tails);
}

static void factor_panel(panel *self)
{
    for (size_t group = self->first; group < self->end; group += GROUP) {
        const size_t end = vs_least(group + GROUP, self->end);
        reflect_columns(self, self->first, group, group, end - group);
        for (size_t j = group; j < end; j++) {
            self->reflections[j - self->first] = VS_DISPATCH(self->job->isa, vs_make_reflection)(
                vs_at(self->top, j, j), vs_at(self->block, 0, j), self->block.rows);
            reflect_columns(self, j, j + 1, j + 1, end - j - 1);
        }
    }
}

static vs_status reflect_later_columns(void *data, size_t task, size_t worker)
{
    (void)worker;
    const panel *self = data;
    const size_t column = self->end + task * self->task_columns;
    const size_t count = vs_least(self->task_columns, self->top.columns - column);
    reflect_columns(self, self->first, self->end, column, count);
    return VS_OK;
}

vs_status vs_absorb_rows(vs_job *job, vs_matrix top, vs_matrix block)
{
    panel self = {.job = job, .top = top, .block = block};
    for (; self.first < top.rows; self.first = self.end) {
        self.end = vs_least(self.first + PANEL, top.rows);
        factor_panel(&self);
        const size_t group_work = 4 * (self.end - self.first) * (block.rows + 1) * GROUP;
        self.task_columns = GROUP * pieces_of(PIECE_OF_WORK, group_work);
        const size_t tasks = pieces_of(top.columns - self.end, self.task_columns);
        VS_TRY(vs_parallel(job, tasks, reflect_later_columns, &self));
    }
    return VS_OK;
}

static vs_status triangulate(vs_job *job, vs_matrix a, vs_matrix b, vs_matrix top)
{
    double *rows = vs_new_matrix(job, vs_least(BLOCK_ROWS, a.rows), top.columns).data;
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_fill_with_zeros(job, top));
    for (size_t i = 0; i < a.rows && a.columns > 0; i += BLOCK_ROWS) {
        const size_t count = vs_least(BLOCK_ROWS, a.rows - i);
        const vs_matrix block = vs_packed(rows, count, top.columns);
        VS_TRY(vs_copy_matrix(job, vs_part(a, i, 0, count, a.columns), block));
        VS_TRY(vs_copy_matrix(job, vs_part(b, i, 0, count, b.columns),
                              vs_part(block, 0, a.columns, count, b.columns)));
        VS_TRY(vs_absorb_rows(job, top, block));
    }
    vs_free(job, rows);
    return VS_OK;
}

vs_status vs_qr_triangle(vs_job *job, vs_matrix a, vs_matrix triangle)
{
    VS_TRY(vs_check_output(job, triangle, a.columns, a.columns));
    return triangulate(job, a, vs_part(a, 0, 0, a.rows, 0), triangle);
}

/* Solving. A task is a run of right sides. */

typedef struct {
    vs_isa isa;
    vs_matrix triangle, b;
    bool transposed;
    size_t task_columns;
} equations;

static vs_status solve_columns(void *data, size_t task, size_t worker)
{
    (void)worker;
    const equations *self = data;
    const size_t first = task * self->task_columns;
    const size_t count = vs_least(self->task_columns, self->b.columns - first);
    const vs_matrix b = vs_part(self->b, 0, first, self->b.rows, count);
    if (self->transposed)
        vs_solve_upper_transposed(self->isa, self->triangle, b);
    else
        vs_solve_upper(self->isa, self->triangle, b);
    return VS_OK;
}

vs_status vs_solve_triangle(vs_job *job, vs_matrix triangle, bool transposed, vs_matrix b)
{
    const size_t d = triangle.rows;
    VS_TRY(vs_check_output(job, triangle, d, d));
    VS_TRY(vs_check_output(job, b, d, b.columns));
    const size_t fewest = 32; /* right sides that are worth a pass over the triangle */
    const size_t task_columns = fewest * pieces_of(PIECE_OF_WORK, fewest * (d + 16) * (d + 16));
    equations self = {job->isa, triangle, b, transposed, task_columns};
    return vs_parallel(job, pieces_of(b.columns, task_columns), solve_columns, &self);
}

/* Scales the triangle's columns to length 1, so that its condition does not depend on units, and
 * gives its 1-norm. */
static vs_status normalise_columns(vs_job *job, vs_matrix triangle, double *norm)
{
    *norm = 0;
    for (size_t j = 0; j < triangle.columns; j++) {
        double *column = vs_at(triangle, 0, j);
        const int count = (int)j + 1;
        const double length =
            LAPACKE_dlange_work(LAPACK_COL_MAJOR, 'F', count, 1, column, count, NULL);
        if (!isfinite(length))
            return vs_fail(job, "column %zu is too large to solve with; rescale it", j + 1);
        double sum = 0;
        for (size_t i = 0; i <= j && length > 0; i++) {
            column[i] /= length;
            sum += fabs(column[i]);
        }
        *norm = fmax(*norm, sum);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* LAPACK's estimate of the 1-norm of the inverse, for which it asks us for a few solves. */
static vs_status estimate_inverse_norm(vs_job *job, vs_matrix triangle, double *norm)
{
    enum { FINISHED, SOLVE, SOLVE_TRANSPOSED };
    const size_t d = triangle.rows;
    double *x = VS_NEW(job, double, 2 * d);
    lapack_int *signs = VS_NEW(job, lapack_int, d);
    VS_TRY(vs_job_status(job));
    lapack_int request = FINISHED;
    lapack_int state[3] = {0};
    for (;;) {
        LAPACKE_dlacn2_work((int)d, x + d, x, signs, norm, &request, state);
        if (request == FINISHED)
            break;
        VS_TRY(vs_solve_triangle(job, triangle, request == SOLVE_TRANSPOSED, vs_packed(x, d, 1)));
        if (!isfinite(vs_dot(x, x, d))) {
            *norm = INFINITY;
            break;
        }
    }
    vs_free(job, x);
    vs_free(job, signs);
    return VS_OK;
}

/* The rounding of a QR of n rows grows about as sqrt(n). */
static vs_status require_full_rank(vs_job *job, vs_matrix triangle, size_t n)
{
    double norm = 0;
    double inverse_norm = 0;
    VS_TRY(normalise_columns(job, triangle, &norm));
    VS_TRY(estimate_inverse_norm(job, triangle, &inverse_norm));
    if (norm * inverse_norm * DBL_EPSILON * sqrt((double)n) < 1)
        return VS_OK;
    return vs_fail(job, "the %zu x %zu matrix is singular: its columns depend on each other", n,
                   triangle.columns);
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
    VS_TRY(vs_check_output(job, x, d, b.columns));
    VS_TRY(vs_check_size(job, vs_packed(NULL, d, d + b.columns)));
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
