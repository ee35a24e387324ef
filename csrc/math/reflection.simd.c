#include "math/dense.h"

#include <float.h>

#include "math/lanes.h"

/* Between these, a sum of squares has neither overflowed nor lost anything to underflow. */
static const double LEAST_SQUARE = 0x1p-900;
static const double MOST_SQUARE = 0x1p900;

/* The columns that share each load of a reflection. */
enum { GROUP = 4 };

/* Adds to dots[j] the dot product of v with column j, for the first `columns` of them. */
VS_INLINE void add_dots(size_t columns, const double *v, vs_matrix a, double *dots)
{
    /* Two sums to a column keep more multiplications in flight. */
    vs_vec even[GROUP] = {0};
    vs_vec odd[GROUP] = {0};
    size_t i = 0;
    for (; i + 2 * (size_t)VS_LANES <= a.rows; i += 2 * (size_t)VS_LANES) {
        VS_UNROLLED
        for (size_t j = 0; j < columns; j++) {
            const double *column = vs_at(a, 0, j);
            even[j] += vs_load(v + i) * vs_load(column + i);
            odd[j] += vs_load(v + i + VS_LANES) * vs_load(column + i + VS_LANES);
        }
    }
    for (; i < a.rows; i += VS_LANES) {
        const size_t lanes = vs_least(VS_LANES, a.rows - i);
        VS_UNROLLED
        for (size_t j = 0; j < columns; j++)
            even[j] += vs_load_some(v + i, lanes) * vs_load_some(vs_at(a, 0, j) + i, lanes);
    }
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++)
        dots[j] += vs_sum_by_halves(even[j] + odd[j]);
}

/* Takes multiples of v off some lanes of each column. Unless `next` is NULL, adds to `sums` the
 * products of what is left with it. */
VS_INLINE void subtract_in_lanes(size_t columns, const double *v, const double *multiples,
                                 vs_matrix a, size_t i, size_t lanes, const double *next,
                                 vs_vec *sums)
{
    const vs_vec x = vs_load_some(v + i, lanes);
    const vs_vec y = next ? vs_load_some(next + i, lanes) : vs_splat(0);
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++) {
        double *to = vs_at(a, 0, j) + i;
        const vs_vec left = vs_load_some(to, lanes) - multiples[j] * x;
        vs_store_some(to, left, lanes);
        if (next)
            sums[j] += y * left;
    }
}

/* `dots` holds the columns' dot products with the reflection's tail. Unless `next` is NULL, it gets
 * those with `next`, which saves the next reflection a pass. */
VS_INLINE void reflect_group(size_t columns, vs_reflection reflection, vs_matrix heads,
                             vs_matrix tails, const double *next, double *dots)
{
    double multiples[GROUP];
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++) {
        double *head = vs_at(heads, 0, j);
        multiples[j] = reflection.tau * (*head + dots[j]);
        *head -= multiples[j];
    }
    const double *v = reflection.tail;
    vs_vec sums[GROUP] = {0};
    size_t i = 0;
    for (; i + VS_LANES <= tails.rows; i += VS_LANES)
        subtract_in_lanes(columns, v, multiples, tails, i, VS_LANES, next, sums);
    if (i < tails.rows)
        subtract_in_lanes(columns, v, multiples, tails, i, tails.rows % VS_LANES, next, sums);
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++)
        dots[j] = vs_sum_by_halves(sums[j]);
}

/* A group stays in the first-level cache while all the reflections pass over it. */
VS_INLINE void reflect_in_turn(size_t columns, const vs_reflection *reflections, size_t count,
                               vs_matrix heads, vs_matrix tails, size_t first)
{
    tails = vs_part(tails, 0, first, tails.rows, columns);
    double dots[GROUP] = {0};
    add_dots(columns, reflections[0].tail, tails, dots);
    for (size_t i = 0; i < count; i++) {
        const vs_matrix head = vs_part(heads, i, first, 1, columns);
        const double *next = i + 1 < count ? reflections[i + 1].tail : NULL;
        /* Two calls, so that the compiler settles the test of `next` outside the loops. */
        if (next)
            reflect_group(columns, reflections[i], head, tails, next, dots);
        else
            reflect_group(columns, reflections[i], head, tails, NULL, dots);
    }
}

void VS_PER_ISA(vs_apply_reflections)(const vs_reflection *reflections, size_t count,
                                      vs_matrix heads, vs_matrix tails)
{
    if (count == 0)
        return;
    size_t j = 0;
    for (; j + GROUP <= tails.columns; j += GROUP)
        reflect_in_turn(GROUP, reflections, count, heads, tails, j);
    for (; j < tails.columns; j++)
        reflect_in_turn(1, reflections, count, heads, tails, j);
}

static double square_of(double *values, size_t count)
{
    double square = 0;
    add_dots(1, values, vs_packed(values, count, 1), &square);
    return square;
}

/* `square` is the whole vector's. r takes the sign that keeps head - r from cancelling. */
static double find_reflection(double *head, double *tail, size_t length, double square)
{
    const double r = -copysign(sqrt(square), *head);
    const double tau = (r - *head) / r;
    const double factor = 1 / (*head - r);
    for (size_t i = 0; i < length; i += VS_LANES) {
        const size_t lanes = vs_least(VS_LANES, length - i);
        vs_store_some(tail + i, factor * vs_load_some(tail + i, lanes), lanes);
    }
    *head = r;
    return tau;
}

/* For a vector whose squares are out of range. A reflection does not depend on the scale. */
static double find_rescaled_reflection(double *head, double *tail, size_t length)
{
    vs_vec sizes = vs_splat(0);
    for (size_t i = 0; i < length; i += VS_LANES)
        sizes = vs_max(sizes, vs_abs(vs_load_some(tail + i, vs_least(VS_LANES, length - i))));
    const double largest = vs_largest(sizes);
    if (largest == 0)
        return 0;
    const int exponent = ilogb(fmin(fmax(largest, fabs(*head)), DBL_MAX));
    *head = ldexp(*head, -exponent);
    for (size_t i = 0; i < length; i++)
        tail[i] = ldexp(tail[i], -exponent);
    const double tau = find_reflection(head, tail, length, *head * *head + square_of(tail, length));
    *head = ldexp(*head, exponent);
    return tau;
}

vs_reflection VS_PER_ISA(vs_make_reflection)(double *head, double *tail, size_t length)
{
    const double tail_square = square_of(tail, length);
    const double square = *head * *head + tail_square;
    const bool out_of_range = tail_square == 0 || square < LEAST_SQUARE || square > MOST_SQUARE;
    const double tau = out_of_range ? find_rescaled_reflection(head, tail, length)
                                    : find_reflection(head, tail, length, square);
    return (vs_reflection){tau, tail};
}
