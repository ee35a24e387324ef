/* Singular values: reflections make the matrix bidiagonal, and LAPACK's dbdsqr does the rest. Of
 * the BLAS it calls only drot, dscal, dswap and dcopy. In OpenBLAS those need no buffer, and stay
 * on the caller's thread for up to 100,000 values. */
#include "math/linear.h"

#include <math.h>
#include <string.h>

#include <lapacke.h>

#include "math/dense.h"
#include "math/elementwise.h"
#include "math/shapes.h"

/* Golub and Kahan's a = U B V', for a packed a with at least as many rows as columns. */
typedef struct {
    vs_job *job;
    vs_matrix a; /* used up: it ends with the tails of U's reflections below its diagonal */
    double *diagonal, *above;    /* of B */
    vs_reflection *left, *right; /* whose products are U and V */
    vs_matrix right_vectors;     /* a column for each of V's reflections, or one for them all */
    double *work;                /* a.rows + 4 a.columns doubles */
} bidiagonal;

/* Leaves `a` to be filled. All the memory is one block, since a worker must wait for each. */
static vs_status start(vs_job *job, size_t rows, size_t columns, bool keeps_right, bidiagonal *self)
{
    const size_t vectors = keeps_right ? columns : 1;
    const size_t doubles = rows * (columns + 1) + columns * (vectors + 5);
    vs_reflection *reflections =
        vs_alloc(job, 2 * columns * sizeof(vs_reflection) + doubles * sizeof(double), 1);
    VS_TRY(vs_job_status(job));
    *self = (bidiagonal){.job = job, .left = reflections, .right = reflections + columns};
    self->a = vs_packed((double *)(self->right + columns), rows, columns);
    self->right_vectors = vs_packed(self->a.data + rows * columns, columns, vectors);
    self->above = self->right_vectors.data + columns * vectors;
    self->work = self->above + columns;
    return VS_OK;
}

static void finish(bidiagonal *self)
{
    vs_free(self->job, self->left);
}

static void reflect_columns(vs_isa isa, const vs_reflection *reflection, vs_matrix a)
{
    const vs_matrix tails = vs_part(a, 1, 0, a.rows - 1, a.columns);
    VS_DISPATCH(isa, vs_apply_reflections)(reflection, 1, a, tails);
}

static void clear_column(bidiagonal *self, size_t j)
{
    const vs_matrix a = self->a;
    const vs_isa isa = self->job->isa;
    double *head = vs_at(a, j, j);
    self->left[j] = VS_DISPATCH(isa, vs_make_reflection)(head, head + 1, a.rows - j - 1);
    self->diagonal[j] = *head;
    if (j + 1 < a.columns)
        reflect_columns(isa, &self->left[j], vs_part(a, j, j + 1, a.rows - j, a.columns - j - 1));
}

/* From the right, a reflection takes tau (a v) v' off the rows below. */
static void clear_row(bidiagonal *self, size_t j)
{
    const vs_isa isa = self->job->isa;
    const vs_matrix rest =
        vs_part(self->a, j + 1, j + 1, self->a.rows - j - 1, self->a.columns - j - 1);
    const size_t slot = j % self->right_vectors.columns;
    const vs_matrix v = vs_packed(vs_at(self->right_vectors, 0, slot), rest.columns, 1);
    for (size_t i = 0; i < v.rows; i++)
        v.data[i] = *vs_at(self->a, j, j + 1 + i);
    self->right[j] = VS_DISPATCH(isa, vs_make_reflection)(v.data, v.data + 1, v.rows - 1);
    self->above[j] = v.data[0];
    v.data[0] = 1;

    const vs_matrix image = vs_packed(self->work, rest.rows, 1);
    memset(image.data, 0, image.rows * sizeof(double));
    VS_DISPATCH(isa, vs_add_product)(1, rest, v, image);
    const size_t streams = 16; /* columns at a time, as many as the prefetcher follows */
    for (size_t k = 0; k < rest.columns; k += streams) {
        const size_t width = vs_least(streams, rest.columns - k);
        const vs_matrix v_part = vs_transposed(vs_part(v, k, 0, width, 1));
        const vs_matrix rest_part = vs_part(rest, 0, k, rest.rows, width);
        VS_DISPATCH(isa, vs_add_product)(-self->right[j].tau, image, v_part, rest_part);
    }
}

static vs_status bidiagonalise(bidiagonal *self, double *diagonal)
{
    self->diagonal = diagonal;
    for (size_t j = 0; j < self->a.columns; j++) {
        clear_column(self, j);
        if (j + 1 < self->a.columns)
            clear_row(self, j);
        if (!isfinite(diagonal[j]) || !isfinite(self->above[j]))
            return vs_fail(self->job, "the singular values overflow; rescale the matrix");
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

/* Fills q with the first columns of a product of reflections, of which the first acts from row
 * `first` down, and each later one from the next row. */
static vs_status multiply_out(vs_job *job, const vs_reflection *reflections, size_t first,
                              vs_matrix q)
{
    VS_TRY(vs_fill_with_zeros(job, q));
    for (size_t j = 0; j < q.columns; j++)
        *vs_at(q, j, j) = 1;
    for (size_t j = q.columns; j-- > first;) {
        reflect_columns(job->isa, &reflections[j - first],
                        vs_part(q, j, j, q.rows - j, q.columns - j));
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* Turns B's diagonal into its singular values, and rotates U and V' along, unless they are empty.
 */
static vs_status diagonalise(const bidiagonal *self, vs_matrix u, vs_matrix v_transposed)
{
    const int order = (int)self->a.columns;
    if (LAPACKE_dbdsqr_work(LAPACK_COL_MAJOR, 'U', order, (int)v_transposed.columns, (int)u.rows, 0,
                            self->diagonal, self->above, v_transposed.data, order, u.data,
                            (int)self->a.rows, NULL, 1, self->work) != 0)
        return vs_fail(self->job, "the singular values did not converge");
    return VS_OK;
}

vs_status vs_singular_values(vs_job *job, vs_matrix a, double *values)
{
    VS_TRY(vs_check_size(job, a));
    VS_TRY(vs_require_finite(job, a, "the matrix"));
    if (a.rows < a.columns)
        a = vs_transposed(a);
    const size_t d = a.columns;
    if (d == 0)
        return VS_OK;
    bidiagonal self;
    VS_TRY(start(job, d, d, false, &self));
    VS_TRY(a.rows == d ? vs_copy_matrix(job, a, self.a) : vs_qr_triangle(job, a, self.a));
    VS_TRY(bidiagonalise(&self, values));
    VS_TRY(diagonalise(&self, (vs_matrix){0}, (vs_matrix){0}));
    finish(&self);
    return VS_OK;
}

static vs_status decompose_tall(vs_job *job, vs_matrix a, vs_matrix left, double *values,
                                vs_matrix right)
{
    bidiagonal self;
    VS_TRY(start(job, a.rows, a.columns, true, &self));
    VS_TRY(vs_copy_matrix(job, a, self.a));
    VS_TRY(bidiagonalise(&self, values));
    VS_TRY(multiply_out(job, self.left, 0, left));
    VS_TRY(multiply_out(job, self.right, 1, right));
    const vs_matrix transposed = self.right_vectors; /* free, now that V is formed */
    VS_TRY(vs_copy_matrix(job, vs_transposed(right), transposed));
    VS_TRY(diagonalise(&self, left, transposed));
    VS_TRY(vs_copy_matrix(job, vs_transposed(transposed), right));
    finish(&self);
    return VS_OK;
}

vs_status vs_svd(vs_job *job, vs_matrix a, vs_matrix left, double *values, vs_matrix right)
{
    const size_t r = vs_least(a.rows, a.columns);
    VS_TRY(vs_check_output(job, left, a.rows, r));
    VS_TRY(vs_check_output(job, right, a.columns, r));
    VS_TRY(vs_require_finite(job, a, "the matrix"));
    if (r == 0)
        return VS_OK;
    if (a.rows < a.columns)
        return decompose_tall(job, vs_transposed(a), right, values, left);
    return decompose_tall(job, a, left, values, right);
}
