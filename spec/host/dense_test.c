/* The dense kernels and what is built on them, on every instruction set and around every size at
 * which a kernel changes its way. Expected values come from plain loops and from identities. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "harness.h"
#include "math/dense.h"
#include "math/elementwise.h"
#include "math/linear.h"
#include "math/triangle.h"

static const size_t SIZES[] = {1, 2, 3, 5, 8, 9, 12, 17, 25, 32, 33, 70, 131};
enum { SIZE_COUNT = sizeof SIZES / sizeof *SIZES };

typedef void sized_check(vs_job *job, size_t m, size_t n);

static void on_each_isa(sized_check *check, size_t m, size_t n)
{
    for (int isa = 0; isa <= (int)vs_best_isa(); isa++) {
        vs_job job;
        vs_job_start(&job, plain_host());
        job.isa = (vs_isa)isa;
        check(&job, m, n);
        CHECK(vs_job_status(&job) == VS_OK);
        vs_job_release(&job);
    }
}

static void on_each_shape(sized_check *check)
{
    for (size_t i = 0; i < SIZE_COUNT; i++)
        for (size_t j = 0; j < SIZE_COUNT; j++)
            if (SIZES[i] * SIZES[j] < 5000)
                on_each_isa(check, SIZES[i], SIZES[j]);
}

/* Small whole numbers, whose products and sums are exact. */
static vs_matrix random_matrix(vs_job *job, size_t rows, size_t columns)
{
    vs_random random = vs_random_stream(job->bytes, 0);
    const vs_matrix a = vs_new_matrix(job, rows, columns);
    for (size_t i = 0; i < rows * columns; i++)
        a.data[i] = (double)(vs_random_bits(&random) % 19) - 9;
    return a;
}

static vs_matrix copy_of(vs_job *job, vs_matrix a)
{
    const vs_matrix copy = vs_new_matrix(job, a.rows, a.columns);
    CHECK(vs_copy_matrix(job, a, copy) == VS_OK);
    return copy;
}

static vs_matrix plain_product(vs_job *job, vs_matrix a, vs_matrix b)
{
    const vs_matrix product = vs_new_matrix(job, a.rows, b.columns);
    for (size_t j = 0; j < b.columns; j++)
        for (size_t k = 0; k < a.columns; k++)
            for (size_t i = 0; i < a.rows; i++)
                *vs_at(product, i, j) += *vs_at(a, i, k) * *vs_at(b, k, j);
    return product;
}

static vs_matrix plain_gram(vs_job *job, vs_matrix a)
{
    return plain_product(job, vs_transposed(a), a);
}

static vs_matrix identity(vs_job *job, size_t order)
{
    const vs_matrix a = vs_new_matrix(job, order, order);
    for (size_t j = 0; j < order; j++)
        *vs_at(a, j, j) = 1;
    return a;
}

static bool agree(vs_matrix a, vs_matrix b, double tolerance)
{
    for (size_t j = 0; j < a.columns; j++)
        for (size_t i = 0; i < a.rows; i++)
            if (!(fabs(*vs_at(a, i, j) - *vs_at(b, i, j)) <= tolerance))
                return false;
    return true;
}

/* The sum has a row below it, which must stay as it is. */
static void check_products(vs_job *job, size_t m, size_t n)
{
    const size_t depth = SIZES[(m + n) % SIZE_COUNT];
    const vs_matrix a = random_matrix(job, m, depth);
    const vs_matrix a_by_rows = vs_transposed(copy_of(job, vs_transposed(a)));
    const vs_matrix b = random_matrix(job, depth, n);
    const vs_matrix b_by_rows = vs_transposed(copy_of(job, vs_transposed(b)));
    const vs_matrix whole = random_matrix(job, m + 1, n);
    const vs_matrix expected = copy_of(job, whole);
    const vs_matrix product = plain_product(job, a, b);
    for (size_t j = 0; j < n; j++)
        for (size_t i = 0; i < m; i++)
            *vs_at(expected, i, j) += (1 - 4 + 16) * *vs_at(product, i, j);

    const vs_matrix sum = vs_part(whole, 0, 0, m, n);
    VS_DISPATCH(job->isa, vs_add_product)(1, a, b, sum);
    VS_DISPATCH(job->isa, vs_add_product)(-4, a_by_rows, b_by_rows, sum);
    VS_DISPATCH(job->isa, vs_add_cross_product)(16, vs_transposed(a_by_rows), b, sum);
    CHECK(agree(whole, expected, 0));
}

static void products(void)
{
    on_each_shape(check_products);
}

static void check_triangles(vs_job *job, size_t order, size_t sides)
{
    const vs_matrix r = random_matrix(job, order, order);
    for (size_t j = 0; j < order; j++) {
        *vs_at(r, j, j) = 64;
        memset(vs_at(r, j + 1, j), 0, (order - j - 1) * sizeof(double));
    }
    const vs_matrix x = random_matrix(job, order, sides);
    vs_matrix b = plain_product(job, r, x);
    vs_solve_upper(job->isa, r, b);
    CHECK(agree(b, x, 0));
    b = plain_product(job, vs_transposed(r), x);
    vs_solve_upper_transposed(job->isa, r, b);
    CHECK(agree(b, x, 0));

    const vs_matrix inverse = random_matrix(job, order, order);
    vs_invert_upper(job->isa, r, inverse);
    CHECK(agree(plain_product(job, r, inverse), identity(job, order), 1e-14));

    vs_matrix gram = plain_gram(job, r);
    CHECK(vs_cholesky(job->isa, gram, 0) == order && agree(gram, r, 0));
    gram = plain_gram(job, r);
    const size_t last = order - 1;
    *vs_at(gram, last, last) -= 64 * 64;
    CHECK(vs_cholesky(job->isa, gram, 0) == last);
}

static void triangles(void)
{
    for (size_t i = 0; i < SIZE_COUNT; i++)
        on_each_isa(check_triangles, SIZES[i], 1 + i % 6);
}

/* Scaling by a power of two is exact, even where squares overflow or vanish. */
static void check_qr(vs_job *job, size_t m, size_t n)
{
    const vs_matrix a = random_matrix(job, m, n);
    const vs_matrix gram = plain_gram(job, a);
    double scales[] = {1, 0x1p-700, 0x1p700};
    for (size_t i = 0; i < 3; i++) {
        const vs_matrix scaled = vs_new_matrix(job, m, n);
        const vs_matrix r = vs_new_matrix(job, n, n);
        vs_elementwise(job, VS_MULTIPLY, a, vs_repeated(&scales[i], m, n), scaled);
        vs_qr_triangle(job, scaled, r);
        vs_elementwise(job, VS_DIVIDE, r, vs_repeated(&scales[i], n, n), r);
        CHECK(agree(plain_gram(job, r), gram, 1e-9));
    }
}

static void qr(void)
{
    for (size_t i = 0; i < SIZE_COUNT; i++) {
        on_each_isa(check_qr, SIZES[i], 7);
        on_each_isa(check_qr, 21, SIZES[i]);
    }
    on_each_isa(check_qr, 530, 20);
}

static void check_svd(vs_job *job, size_t m, size_t n)
{
    const size_t r = vs_least(m, n);
    const vs_matrix a = random_matrix(job, m, n);
    const vs_matrix left = vs_new_matrix(job, m, r);
    const vs_matrix right = vs_new_matrix(job, n, r);
    const vs_matrix values = vs_new_matrix(job, 1, r);
    const vs_matrix values_alone = vs_new_matrix(job, 1, r);
    vs_svd(job, a, left, values.data, right);
    vs_singular_values(job, a, values_alone.data);
    CHECK(agree(values, values_alone, 1e-11));
    CHECK(agree(plain_gram(job, left), identity(job, r), 1e-13));
    CHECK(agree(plain_gram(job, right), identity(job, r), 1e-13));
    const vs_matrix values_in_each_row = {values.data, m, r, 0, 1};
    vs_elementwise(job, VS_MULTIPLY, left, values_in_each_row, left);
    CHECK(agree(plain_product(job, left, vs_transposed(right)), a, 1e-11));
}

static void singular_values(void)
{
    on_each_shape(check_svd);
}

/* Large enough that the product, the QR and the solve are each cut into several tasks. */
static void shared_among_threads(void)
{
    enum { ORDER = 520 };
    vs_job job;
    vs_job_start(&job, plain_host());
    const vs_matrix a = random_matrix(&job, ORDER, ORDER);
    const vs_matrix x = random_matrix(&job, ORDER, 100);
    const vs_matrix b = vs_new_matrix(&job, ORDER, x.columns);
    vs_matrix solutions[2];
    for (size_t i = 0; i < 2; i++) {
        job.threads = 1 + 2 * i;
        solutions[i] = vs_new_matrix(&job, ORDER, x.columns);
        CHECK(vs_multiply(&job, a, x, b) == VS_OK);
        CHECK(vs_solve(&job, a, b, solutions[i]) == VS_OK);
    }
    CHECK(agree(solutions[0], x, 1e-8));
    CHECK(agree(solutions[0], solutions[1], 0));
    vs_job_release(&job);
}

const test DENSE_TESTS[] = {
    {"dense products equal plain loops", products},
    {"dense triangles solve, invert and come back from their Gram matrix", triangles},
    {"dense QR keeps the Gram matrix, at any scale", qr},
    {"dense singular vectors are orthonormal and rebuild the matrix", singular_values},
    {"dense work shared among threads has the same bits", shared_among_threads},
    {NULL, NULL},
};
