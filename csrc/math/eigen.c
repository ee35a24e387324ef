/* Householder's reduction to a tridiagonal matrix, and then QR steps with Wilkinson's shift. */
#include "math/eigen.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "math/dense.h"
#include "math/householder.h"

enum { MOST_STEPS_FOR_A_VALUE = 60 };

/* Reflects the rows and columns after k, which leaves column k one value below its diagonal. That
 * value is returned. */
static double reflect_column(vs_isa isa, vs_matrix a, size_t k, vs_matrix vectors, double *work)
{
    const size_t length = a.rows - k - 1;
    const vs_matrix v = vs_part(a, k + 1, k, length, 1);
    const double tau = VS_DISPATCH(isa, vs_make_reflection)(v.data, v.data + 1, length - 1).tau;
    const double below = v.data[0];
    v.data[0] = 1;

    const vs_matrix rest = vs_part(a, k + 1, k + 1, length, length);
    const vs_matrix w = vs_packed(work, length, 1);
    memset(work, 0, length * sizeof *work);
    VS_DISPATCH(isa, vs_add_product)(tau, rest, v, w);
    const double along = tau / 2 * vs_dot(work, v.data, length);
    for (size_t i = 0; i < length; i++)
        work[i] -= along * v.data[i];
    VS_DISPATCH(isa, vs_add_product)(-1, v, vs_transposed(w), rest);
    VS_DISPATCH(isa, vs_add_product)(-1, w, vs_transposed(v), rest);

    const vs_matrix later = vs_part(vectors, 0, k + 1, a.rows, length);
    const vs_matrix image = vs_packed(work, a.rows, 1);
    memset(work, 0, a.rows * sizeof *work);
    VS_DISPATCH(isa, vs_add_product)(tau, later, v, image);
    VS_DISPATCH(isa, vs_add_product)(-1, image, vs_transposed(v), later);
    return below;
}

static void rotate_columns(vs_matrix vectors, size_t j, size_t k, double cosine, double sine)
{
    double *restrict first = vs_at(vectors, 0, j);
    double *restrict second = vs_at(vectors, 0, k);
    for (size_t i = 0; i < vectors.rows; i++) {
        const double x = first[i];
        first[i] = cosine * x + sine * second[i];
        second[i] = cosine * second[i] - sine * x;
    }
}

/* One step on the block from `first` to `last`, which chases a bulge down the diagonal. */
static void take_step(double *diagonal, double *below, size_t first, size_t last, vs_matrix vectors)
{
    const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
    const double corner = below[last - 1];
    const double divisor = half_gap + copysign(hypot(half_gap, corner), half_gap);
    double head = diagonal[first] - (diagonal[last] - corner * (corner / divisor));
    double bulge = below[first];
    for (size_t k = first; k < last; k++) {
        const double length = hypot(head, bulge);
        const double cosine = length > 0 ? head / length : 1;
        const double sine = length > 0 ? bulge / length : 0;
        if (k > first)
            below[k - 1] = length;
        const double gap = diagonal[k + 1] - diagonal[k];
        const double moved = sine * (sine * gap + 2 * cosine * below[k]);
        diagonal[k] += moved;
        diagonal[k + 1] -= moved;
        below[k] = cosine * sine * gap + (cosine * cosine - sine * sine) * below[k];
        head = below[k];
        bulge = sine * below[k + 1];
        below[k + 1] *= k + 1 < last ? cosine : 1;
        rotate_columns(vectors, k, k + 1, cosine, sine);
    }
}

static vs_status diagonalise(vs_job *job, double *diagonal, double *below, vs_matrix vectors)
{
    double negligible = 0;
    for (size_t k = 0; k < vectors.rows; k++)
        negligible = fmax(negligible, DBL_EPSILON * (fabs(diagonal[k]) + fabs(below[k])));
    for (size_t last = vectors.rows; last-- > 1;)
        for (int steps = 0; fabs(below[last - 1]) > negligible; steps++) {
            if (steps == MOST_STEPS_FOR_A_VALUE)
                return vs_fail(job, "the eigenvalues did not converge");
            size_t first = last - 1;
            while (first > 0 && fabs(below[first - 1]) > negligible)
                first--;
            take_step(diagonal, below, first, last, vectors);
            VS_TRY(vs_poll(job));
        }
    return VS_OK;
}

/* A quarter turn exchanges two vectors, but for a sign. */
static void sort_falling(double *values, vs_matrix vectors)
{
    for (size_t j = 0; j < vectors.rows; j++) {
        size_t largest = j;
        for (size_t k = j + 1; k < vectors.rows; k++)
            largest = values[k] > values[largest] ? k : largest;
        if (largest == j)
            continue;
        const double value = values[largest];
        values[largest] = values[j];
        values[j] = value;
        rotate_columns(vectors, j, largest, 0, 1);
    }
}

vs_status vs_symmetric_eigen(vs_job *job, vs_matrix a, double *values, vs_matrix vectors)
{
    const size_t side = a.rows;
    double *below = VS_NEW(job, double, side);
    double *work = VS_NEW(job, double, side);
    VS_TRY(vs_job_status(job));
    memset(vectors.data, 0, side * side * sizeof(double));
    for (size_t k = 0; k < side; k++)
        *vs_at(vectors, k, k) = 1;
    for (size_t k = 0; k < side; k++) {
        values[k] = *vs_at(a, k, k);
        if (k + 1 < side)
            below[k] = reflect_column(job->isa, a, k, vectors, work);
        VS_TRY(vs_poll(job));
    }
    VS_TRY(diagonalise(job, values, below, vectors));
    sort_falling(values, vectors);
    return VS_OK;
}
