/* Cholesky's method without square roots, a row at a time, for callers that judge each pivot.
 *
 * The triangle is packed by rows. Row i holds its i multipliers and then its pivot's reciprocal. */
#ifndef VS_MATH_CHOLESKY_H
#define VS_MATH_CHOLESKY_H

#include <stddef.h>

static inline size_t vs_cholesky_start(size_t row)
{
    return row * (row + 1) / 2;
}

/* Fills the multipliers of the next row, and returns its pivot. `products` are its column's with
 * the earlier columns, and are used up; `square` is its product with itself. */
static inline double vs_cholesky_row(double *triangle, size_t row, double *products, double square)
{
    double *multipliers = triangle + vs_cholesky_start(row);
    double pivot = square;
    for (size_t j = 0; j < row; j++) {
        const double *earlier = triangle + vs_cholesky_start(j);
        double product = products[j];
        for (size_t i = 0; i < j; i++)
            product -= products[i] * earlier[i];
        products[j] = product;
        multipliers[j] = product * earlier[j];
        pivot -= product * multipliers[j];
    }
    return pivot;
}

/* A reciprocal of 0 leaves the column out of all later rows. */
static inline void vs_cholesky_close_row(double *triangle, size_t row, double reciprocal)
{
    triangle[vs_cholesky_start(row) + row] = reciprocal;
}

#endif
