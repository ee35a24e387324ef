#include "family/glm/products.h"

#include "math/cholesky.h"
#include "math/lanes.h"

/* A tile of sums must fit in the registers, and a block of rows in the cache. */
enum { TILE = VS_LANES == 8 ? 4 : 3, VECTORS = 4, BLOCK_ROWS = 1024, WORK_PER_POLL = 1 << 22 };

void VS_PER_ISA(vs_combine_columns)(vs_column_list columns, const double *coefficients,
                                    const double *start, size_t rows, double *sum)
{
    for (size_t i = 0; i < rows; i += (size_t)VECTORS * VS_LANES) {
        vs_vec sums[VECTORS];
        VS_UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            sums[v] = start ? vs_load(start + i + v * VS_LANES) : vs_splat(0);
        for (size_t j = 0; j < columns.count; j++) {
            const double *column = columns.values[j] + i;
            VS_UNROLLED
            for (size_t v = 0; v < VECTORS; v++)
                sums[v] += coefficients[j] * vs_load(column + v * VS_LANES);
        }
        VS_UNROLLED
        for (size_t v = 0; v < VECTORS; v++)
            vs_store(sum + i + v * VS_LANES, sums[v]);
    }
}

/* Two sums for each column keep the multipliers busy. */
VS_INLINE void few_products(const double *const *columns, size_t count, const double *vector,
                            size_t rows, double *products)
{
    vs_vec even[TILE] = {0};
    vs_vec odd[TILE] = {0};
    for (size_t i = 0; i < rows; i += (size_t)2 * VS_LANES) {
        const vs_vec first = vs_load(vector + i);
        const vs_vec second = vs_load(vector + i + VS_LANES);
        VS_UNROLLED
        for (size_t j = 0; j < count; j++) {
            even[j] += first * vs_load(columns[j] + i);
            odd[j] += second * vs_load(columns[j] + i + VS_LANES);
        }
    }
    VS_UNROLLED
    for (size_t j = 0; j < count; j++)
        products[j] = vs_sum_by_halves(even[j] + odd[j]);
}

void VS_PER_ISA(vs_column_products)(vs_column_list columns, const double *vector, size_t rows,
                                    double *products)
{
    for (size_t j = 0; j < columns.count; j += TILE) {
        const size_t left = columns.count - j;
        if (left >= TILE)
            few_products(columns.values + j, TILE, vector, rows, products + j);
        else if (left == 3)
            few_products(columns.values + j, 3, vector, rows, products + j);
        else if (left == 2)
            few_products(columns.values + j, 2, vector, rows, products + j);
        else
            few_products(columns.values + j, 1, vector, rows, products + j);
    }
}

typedef struct {
    const double *const *columns;
    const double *weights;
    size_t first_row;
    size_t end_row;
    double *triangle;
} gram_block;

/* The tile of `height` rows from (top, left). One on the diagonal is a triangle. */
VS_INLINE void add_tile(const gram_block *block, size_t top, size_t height, size_t left,
                        bool is_diagonal)
{
    const double *const *down = block->columns + top;
    const double *const *across = block->columns + left;
    vs_vec sums[TILE][TILE] = {0};
    for (size_t i = block->first_row; i < block->end_row; i += VS_LANES) {
        const vs_vec weight = vs_load(block->weights + i);
        VS_UNROLLED
        for (size_t a = 0; a < height; a++) {
            const vs_vec weighted = weight * vs_load(down[a] + i);
            VS_UNROLLED
            for (size_t b = 0; b < TILE; b++)
                if (!is_diagonal || b <= a)
                    sums[a][b] += weighted * vs_load(across[b] + i);
        }
    }
    VS_UNROLLED
    for (size_t a = 0; a < height; a++) {
        double *row = block->triangle + vs_cholesky_start(top + a) + left;
        VS_UNROLLED
        for (size_t b = 0; b < TILE; b++)
            if (!is_diagonal || b <= a)
                row[b] += vs_sum_by_halves(sums[a][b]);
    }
}

VS_INLINE void add_strip(const gram_block *block, size_t top, size_t height)
{
    for (size_t left = 0; left < top; left += TILE)
        add_tile(block, top, height, left, false);
    add_tile(block, top, height, top, true);
}

vs_status VS_PER_ISA(vs_add_weighted_gram)(vs_job *job, vs_column_list columns,
                                           const double *weights, size_t rows, double *triangle)
{
    size_t work = 0;
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        const gram_block block = {columns.values, weights, first,
                                  vs_least(first + BLOCK_ROWS, rows), triangle};
        for (size_t top = 0; top < columns.count; top += TILE) {
            const size_t height = columns.count - top;
            if (height >= TILE)
                add_strip(&block, top, TILE);
            else if (height == 3)
                add_strip(&block, top, 3);
            else if (height == 2)
                add_strip(&block, top, 2);
            else
                add_strip(&block, top, 1);

            work += (top + TILE) * TILE * BLOCK_ROWS;
            if (work > WORK_PER_POLL) {
                work = 0;
                VS_TRY(vs_poll(job));
            }
        }
    }
    return VS_OK;
}
