/* The largest eigenvalue: Householder's reduction to a tridiagonal, then Laguerre's iteration on
 * its characteristic polynomial. From above the largest root, that falls to it and never past it,
 * cubically if the root is simple and geometrically within a cluster. */
#include <float.h>

#include "family/fbf/lanes.h"

/* A row whose squared length is below this needs no reflection, and could not be given one. */
static const double NEGLIGIBLE = 1e-100;

typedef struct {
    size_t order;
    vs_vec orders;
    vs_vec *diagonal, *beside; /* beside[i] is the size of element (i, i - 1), and beside[0] is 0 */
} tridiagonal;

/* Reflects the leading `order` rows and columns so that the next row has only its last element,
 * and returns the size of that. */
VS_INLINE vs_vec reflect(vs_vec *matrix, size_t order, vs_vec *w)
{
    vs_vec *v = matrix + vs_lower_row(order);
    vs_vec square = {0};
    for (size_t j = 0; j < order; j++)
        square += v[j] * v[j];
    const vs_vec length = vs_sqrt(square);
    const vs_vec last = v[order - 1];
    const vs_vec scale =
        vs_select(square > NEGLIGIBLE, 1 / (square + length * vs_abs(last)), vs_splat(0));
    v[order - 1] = last + vs_select(last < 0, -length, length);

    vs_multiply_symmetric(matrix, order, v, w);
    vs_vec along = {0};
    for (size_t j = 0; j < order; j++)
        along += w[j] * v[j];
    along *= scale * 0.5;
    for (size_t i = 0; i < order; matrix += ++i) {
        const vs_vec own_v = v[i];
        const vs_vec own_w = w[i] = (w[i] - along * own_v) * scale;
        for (size_t j = 0; j <= i; j++)
            matrix[j] = matrix[j] - own_v * w[j] - own_w * v[j];
    }
    return length;
}

/* The lower of Gershgorin's bound and the one from the eigenvalues' mean and variance. */
VS_INLINE vs_vec upper_bound(const tridiagonal *t)
{
    vs_vec trace = {0};
    vs_vec discs = {0};
    vs_vec spread = {0};
    vs_vec next = {0};
    for (size_t i = t->order; i-- > 0; next = t->beside[i]) {
        trace += t->diagonal[i];
        discs = vs_max(discs, t->diagonal[i] + t->beside[i] + next);
    }
    const vs_vec mean = trace / t->orders;
    for (size_t i = 0; i < t->order; i++) {
        const vs_vec offset = vs_select(t->orders > (double)i, t->diagonal[i] - mean, vs_splat(0));
        spread += offset * offset + 2 * t->beside[i] * t->beside[i];
    }
    return vs_min(discs, mean + vs_sqrt(spread * (t->orders - 1) / t->orders));
}

/* The sums over the eigenvalues of 1 / (x - eigenvalue) and of its square, from the pivots of
 * x I - T and their derivatives. Returns where all pivots are positive, which is where x is above
 * every eigenvalue; there each sum has only positive terms. */
VS_INLINE vs_mask sum_poles(const tridiagonal *t, vs_vec x, vs_vec *first, vs_vec *second)
{
    vs_vec inverse = {0};
    vs_vec slope = {0};
    vs_vec bend = {0};
    vs_vec least = x;
    *first = *second = vs_splat(0);
    for (size_t i = 0; i < t->order; i++) {
        const vs_vec square = t->beside[i] * t->beside[i];
        const vs_vec pull = square * inverse;
        const vs_vec pivot = (x - t->diagonal[i]) - square * inverse;
        least = vs_min(pivot, least);
        inverse = vs_select(t->orders > (double)i, 1 / pivot, vs_splat(0));
        bend = pull * (bend + 2 * slope * slope) * inverse;
        slope = (1 + pull * slope) * inverse;
        *first += slope;
        *second += slope * slope + bend;
    }
    return least > 0;
}

/* Each lane stops by its own test, and then stays where it is. */
VS_INLINE vs_vec largest_root(const tridiagonal *t)
{
    const vs_vec degree = t->orders;
    vs_vec x = upper_bound(t);
    vs_vec first;
    vs_vec second;
    vs_mask moving = degree > 2; /* the bound is exact up to there */
    while (vs_any(moving)) {
        moving &= sum_poles(t, x, &first, &second);
        /* The margin keeps the step short of the root when this difference is all rounding. */
        const vs_vec spread = degree * (1 + 8 * DBL_EPSILON * degree) * second - first * first;
        const vs_vec step = degree / (first + vs_sqrt((degree - 1) * vs_abs(spread)));
        /* The root is at least `step` below x, and at most first / second. */
        const vs_mask unsettled = first > (step + 4 * DBL_EPSILON * x) * second;
        const vs_vec lower = vs_select(moving & (step > 0), x - step, x);
        moving &= unsettled & (lower < x);
        x = lower;
    }
    return x;
}

vs_status vs_largest_eigenvalue(vs_job *job, vs_vec *matrix, size_t order, vs_vec orders,
                                vs_vec *work, vs_vec *largest)
{
    const tridiagonal t = {order, orders, work, work + order};
    for (size_t i = order; i-- > 0;) {
        t.diagonal[i] = matrix[vs_lower_row(i) + i];
        t.beside[i] = i > 1    ? reflect(matrix, i, work + 2 * order)
                      : i == 1 ? vs_abs(matrix[1])
                               : vs_splat(0);
        VS_TRY(vs_poll_at_row(job, i));
    }
    *largest = largest_root(&t);
    return VS_OK;
}
