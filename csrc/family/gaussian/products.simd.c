#include "base/vector.h"
#include "family/gaussian/gram.h"

enum { TILE = 4, OTHER_TILE = VS_LANES == 8 ? 4 : 2 };

/* The products of `left` columns of a, from i on, with `right` columns of b, from j on. */
VS_INLINE void multiply_tile(vs_matrix a, size_t i, size_t left, vs_matrix b, size_t j,
                             size_t right, double *products, size_t stride)
{
    const size_t rows = a.rows;
    const size_t whole = rows - rows % VS_LANES;
    const double *x = a.data + i * rows;
    const double *y = b.data + j * rows;
    const double *next = i + 2 * left <= a.columns ? x + left * rows : x;
    vs_vec sums[TILE * OTHER_TILE] = {{0}};
    for (size_t row = 0; row < whole; row += VS_LANES) {
        /* Columns are too short for the processor to see for itself that the next ones follow. */
#pragma GCC unroll 4
        for (size_t line = 0; line < left * VS_LANES; line += 8)
            __builtin_prefetch(next + left * row + line);
#pragma GCC unroll 16
        for (size_t pair = 0; pair < left * right; pair++)
            sums[pair] +=
                vs_load(x + pair % left * rows + row) * vs_load(y + pair / left * rows + row);
    }
#pragma GCC unroll 16
    for (size_t pair = 0; pair < left * right; pair++) {
        double sum = vs_sum(sums[pair]);
        for (size_t row = whole; row < rows; row++)
            sum += x[pair % left * rows + row] * y[pair / left * rows + row];
        products[(j + pair / left) * stride + i + pair % left] = sum;
    }
}

VS_INLINE void multiply_strip(vs_matrix a, size_t i, size_t left, vs_matrix b, double *products,
                              size_t stride)
{
    size_t j = 0;
    for (; j + OTHER_TILE <= b.columns; j += OTHER_TILE)
        multiply_tile(a, i, left, b, j, OTHER_TILE, products, stride);
    for (; j < b.columns; j++)
        multiply_tile(a, i, left, b, j, 1, products, stride);
}

void VS_PER_ISA(vs_cross_products)(vs_matrix a, vs_matrix b, double *products, size_t stride)
{
    size_t i = 0;
    for (; i + TILE <= a.columns; i += TILE)
        multiply_strip(a, i, TILE, b, products, stride);
    for (; i < a.columns; i++)
        multiply_strip(a, i, 1, b, products, stride);
}

void VS_PER_ISA(vs_chosen_products)(vs_matrix a, const size_t *chosen, size_t count,
                                    const double *vector, double *products)
{
    const vs_matrix b = vs_packed((double *)vector, a.rows, 1);
    for (size_t i = 0; i < count; i++)
        multiply_tile(vs_packed(vs_at(a, 0, chosen[i]), a.rows, 1), 0, 1, b, 0, 1, products + i, 0);
}
