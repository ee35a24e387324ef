#include "family/gaussian/polynomials.h"

#include <float.h>

enum { TERMS = VS_CHEBYSHEV_TERMS, HALF = TERMS / 2 };

/* The series is believed only if at least this many of its last terms can be dropped. */
enum { SPARE_TERMS = 3 };

/* Past this ratio of the largest Q to the least, log Q alone needs more terms than there are. */
static const double WIDEST_RANGE = 2;

bool vs_start_polynomials(vs_polynomials *all, vs_vec least_q, vs_vec most_q)
{
    if (vs_any(~(most_q < WIDEST_RANGE * least_q)))
        return false;

    /* The outermost nodes lie on the ends of the range, so that no kink inside it goes unseen. */
    const double outermost = vs_chebyshev_node(TERMS - 1);
    const vs_vec radius = (most_q - least_q) / 2 + 64 * DBL_EPSILON * most_q;
    all->centre = (most_q + least_q) / 2;
    all->scale = outermost / radius;
    all->degree = 0;
    for (int i = 0; i < HALF; i++) {
        const double node = vs_chebyshev_node(HALF + i);
        all->nodes[HALF + i] = all->centre + radius * (node / outermost);
        all->nodes[HALF - 1 - i] = all->centre - radius * (node / outermost);
        all->chebyshev[0][i] = 1;
        all->chebyshev[1][i] = node;
        for (int j = 2; j < TERMS; j++)
            all->chebyshev[j][i] = 2 * node * all->chebyshev[j - 1][i] - all->chebyshev[j - 2][i];
    }
    return true;
}

/* Even terms see only the sums of the values at opposite nodes, and odd terms their differences. */
static void find_series(const vs_polynomials *all, const vs_vec *values, vs_vec *series)
{
    const vs_vec middle = values[HALF];
    vs_vec by_parity[2][HALF];
    for (int i = 0; i < HALF; i++) {
        by_parity[0][i] = (values[HALF + i] - middle) + (values[HALF - 1 - i] - middle);
        by_parity[1][i] = values[HALF + i] - values[HALF - 1 - i];
    }
    for (int j = 0; j < TERMS; j++) {
        vs_vec sum = {0};
#pragma GCC unroll 8
        for (int i = 0; i < HALF; i++)
            sum += by_parity[j % 2][i] * all->chebyshev[j][i];
        series[j] = sum * (2.0 / TERMS);
    }
    series[0] = series[0] / 2 + middle;
}

/* The least degree at which the series may be cut; TERMS - 1 if it holds a NaN. */
static size_t needed_degree(const vs_vec *series, vs_vec tolerance)
{
    vs_vec dropped = {0};
    size_t degree = TERMS - 1;
    for (; degree > 0; degree--) {
        dropped += vs_abs(series[degree]);
        if (vs_any(~(dropped <= tolerance)))
            break;
    }
    return degree;
}

/* In place, by the recurrence T_j = 2 x T_(j-1) - T_(j-2). */
static void turn_into_powers(vs_vec *series, size_t degree)
{
    for (size_t power = 0; power + 1 < degree; power++) {
        for (size_t j = degree; j >= power + 2; j--) {
            series[j - 2] -= series[j];
            series[j] *= 2;
        }
    }
}

bool vs_fit_polynomial(vs_polynomials *all, const vs_vec *values, vs_vec tolerance,
                       vs_polynomial *polynomial)
{
    vs_vec *terms = polynomial->terms;
    find_series(all, values, terms);
    const size_t degree = needed_degree(terms, tolerance);
    if (degree + SPARE_TERMS >= TERMS)
        return false;

    for (size_t j = degree + 1; j < TERMS; j++)
        terms[j] = vs_splat(0);
    turn_into_powers(terms, degree);
    if (degree > all->degree)
        all->degree = degree;
    return true;
}
