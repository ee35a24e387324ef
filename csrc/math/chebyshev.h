/* Chebyshev interpolation on [-1, 1], at a fixed degree. */
#ifndef VS_MATH_CHEBYSHEV_H
#define VS_MATH_CHEBYSHEV_H

enum { VS_CHEBYSHEV_TERMS = 16 };

/* Node i, ascending. */
double vs_chebyshev_node(int i);

/* The coefficients of the interpolant through the values at the nodes. Returns the size of the
 * last two, which estimates its error. */
double vs_chebyshev_fit(const double *values, double *coefficients);

/* Clenshaw's recurrence, for x of any arithmetic or vector type. */
#define VS_CHEBYSHEV_SUM(type, coefficients, x, result)                      \
    do {                                                                     \
        type later = {0}, last = {0};                                        \
        for (int j = VS_CHEBYSHEV_TERMS - 1; j > 0; j--) {                   \
            const type current = 2 * (x)*last + ((coefficients)[j] - later); \
            later = last;                                                    \
            last = current;                                                  \
        }                                                                    \
        (result) = (x)*last + ((coefficients)[0] - later);                   \
    } while (0)

#endif
