#include "math/dense.h"

#include "math/lanes.h"

/* A tile of sums fills about half of AVX-512's 32 registers, or three quarters of the others' 16.
 */
enum { TILE_VECTORS = VS_LANES == 8 ? 4 : 3, TILE_COLUMNS = 4 };

/* A strip of a, as high as a tile, stays in the first-level cache while it meets b's columns. */
enum { STRIP_ROWS = TILE_VECTORS * VS_LANES, STRIP_DEPTH = 128 };

/* sum += factor a b, for a tile of `vectors` by `columns`. Its last vector may be partly filled. */
VS_INLINE void add_tile(size_t vectors, size_t columns, bool partial, double factor, vs_matrix a,
                        vs_matrix b, vs_matrix sum)
{
    const size_t last = vectors - 1;
    const size_t last_lanes = partial ? a.rows - last * VS_LANES : VS_LANES;
    vs_vec tile[TILE_COLUMNS][TILE_VECTORS] = {0};
    for (size_t k = 0; k < a.columns; k++) {
        VS_UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            const size_t lanes = i == last ? last_lanes : VS_LANES;
            const vs_vec x = vs_load_some(vs_at(a, 0, k) + i * VS_LANES, lanes);
            VS_UNROLLED
            for (size_t j = 0; j < columns; j++)
                tile[j][i] += x * *vs_at(b, k, j);
        }
    }
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++) {
        VS_UNROLLED
        for (size_t i = 0; i < vectors; i++) {
            double *to = vs_at(sum, 0, j) + i * VS_LANES;
            const size_t lanes = i == last ? last_lanes : VS_LANES;
            vs_store_some(to, vs_load_some(to, lanes) + factor * tile[j][i], lanes);
        }
    }
}

VS_INLINE void add_tiles(size_t vectors, bool partial, double factor, vs_matrix a, vs_matrix b,
                         vs_matrix sum)
{
    size_t j = 0;
    for (; j + TILE_COLUMNS <= b.columns; j += TILE_COLUMNS)
        add_tile(vectors, TILE_COLUMNS, partial, factor, a, vs_part(b, 0, j, b.rows, TILE_COLUMNS),
                 vs_part(sum, 0, j, sum.rows, TILE_COLUMNS));
    for (; j < b.columns; j++)
        add_tile(vectors, 1, partial, factor, a, vs_column(b, j), vs_column(sum, j));
}

/* Each branch gives the compiler a height of tile that it knows. */
static void add_strip(double factor, vs_matrix strip, vs_matrix b, vs_matrix sum)
{
    const size_t vectors = (strip.rows + VS_LANES - 1) / VS_LANES;
    if (strip.rows == STRIP_ROWS)
        add_tiles(TILE_VECTORS, false, factor, strip, b, sum);
    else if (vectors == 1)
        add_tiles(1, true, factor, strip, b, sum);
    else if (vectors == 2)
        add_tiles(2, true, factor, strip, b, sum);
    else if (vectors < TILE_VECTORS)
        add_tiles(TILE_VECTORS - 1, true, factor, strip, b, sum);
    else
        add_tiles(TILE_VECTORS, true, factor, strip, b, sum);
}

static vs_matrix copy_strip(vs_matrix strip, double *memory)
{
    const vs_matrix copy = {memory, strip.rows, strip.columns, 1, STRIP_ROWS};
    for (size_t k = 0; k < strip.columns; k++) {
        if (strip.row_step == 1 && strip.rows == STRIP_ROWS)
            memcpy(vs_at(copy, 0, k), vs_at(strip, 0, k), STRIP_ROWS * sizeof(double));
        else
            for (size_t i = 0; i < strip.rows; i++)
                *vs_at(copy, i, k) = *vs_at(strip, i, k);
    }
    return copy;
}

void VS_PER_ISA(vs_add_product)(double factor, vs_matrix a, vs_matrix b, vs_matrix sum)
{
    _Alignas(vs_vec) double memory[STRIP_ROWS * STRIP_DEPTH];
    const bool reused = b.columns > 2 * (size_t)TILE_COLUMNS && a.rows >= STRIP_ROWS;
    const bool copies = reused || a.row_step != 1;
    /* Read in place, each column of a is a stream, and the prefetcher follows only so many. */
    const size_t step = b.columns <= TILE_COLUMNS && !copies ? 16 : STRIP_DEPTH;
    for (size_t k = 0; k < a.columns; k += step) {
        const size_t depth = vs_least(step, a.columns - k);
        for (size_t i = 0; i < a.rows; i += STRIP_ROWS) {
            const size_t rows = vs_least(STRIP_ROWS, a.rows - i);
            const vs_matrix strip = vs_part(a, i, k, rows, depth);
            add_strip(factor, copies ? copy_strip(strip, memory) : strip,
                      vs_part(b, k, 0, depth, b.columns), vs_part(sum, i, 0, rows, b.columns));
        }
    }
}

/* Cross products: a tile of dot products, with the lanes running down the columns. */

enum { CROSS_ROWS = TILE_VECTORS, CROSS_COLUMNS = 4 };

typedef vs_vec cross_tile[CROSS_ROWS][CROSS_COLUMNS];

VS_INLINE void add_cross_terms(size_t rows, size_t columns, vs_matrix a, vs_matrix b, size_t k,
                               size_t lanes, cross_tile tile)
{
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++) {
        const vs_vec y = vs_load_some(vs_at(b, 0, j) + k, lanes);
        VS_UNROLLED
        for (size_t i = 0; i < rows; i++)
            tile[i][j] += vs_load_some(vs_at(a, 0, i) + k, lanes) * y;
    }
}

/* `rows` and `columns` are the tile's, which starts where the three matrices do. */
VS_INLINE void add_cross_tile(size_t rows, size_t columns, double factor, vs_matrix a, vs_matrix b,
                              vs_matrix sum)
{
    cross_tile tile = {0};
    size_t k = 0;
    for (; k + VS_LANES <= a.rows; k += VS_LANES)
        add_cross_terms(rows, columns, a, b, k, VS_LANES, tile);
    if (k < a.rows)
        add_cross_terms(rows, columns, a, b, k, a.rows % VS_LANES, tile);
    VS_UNROLLED
    for (size_t j = 0; j < columns; j++) {
        VS_UNROLLED
        for (size_t i = 0; i < rows; i++)
            *vs_at(sum, i, j) += factor * vs_sum_by_halves(tile[i][j]);
    }
}

VS_INLINE void add_cross_tiles(size_t columns, double factor, vs_matrix a, vs_matrix b,
                               vs_matrix sum)
{
    size_t i = 0;
    for (; i + CROSS_ROWS <= a.columns; i += CROSS_ROWS)
        add_cross_tile(CROSS_ROWS, columns, factor, vs_part(a, 0, i, a.rows, CROSS_ROWS), b,
                       vs_part(sum, i, 0, CROSS_ROWS, columns));
    for (; i < a.columns; i++)
        add_cross_tile(1, columns, factor, vs_column(a, i), b, vs_part(sum, i, 0, 1, columns));
}

void VS_PER_ISA(vs_add_cross_product)(double factor, vs_matrix a, vs_matrix b, vs_matrix sum)
{
    size_t j = 0;
    for (; j + CROSS_COLUMNS <= b.columns; j += CROSS_COLUMNS)
        add_cross_tiles(CROSS_COLUMNS, factor, a, vs_part(b, 0, j, b.rows, CROSS_COLUMNS),
                        vs_part(sum, 0, j, sum.rows, CROSS_COLUMNS));
    for (; j < b.columns; j++)
        add_cross_tiles(1, factor, a, vs_column(b, j), vs_column(sum, j));
}
