#include "math/elementwise.h"

#include <math.h>

/* A tile stays in cache even when one side is transposed. */
enum { TILE_VALUES = 1 << 14, TILE_SIDE = 1 << 7 };

typedef struct {
    size_t row, column, rows, columns;
} tile;

/* Moves `at`, which starts as zeros, to the next tile of `whole`. False at the end. */
static bool next_tile(vs_matrix whole, tile *at)
{
    if (whole.rows == 0 || whole.columns == 0)
        return false;
    const size_t height = vs_least(whole.rows, TILE_VALUES / vs_least(whole.columns, TILE_SIDE));
    at->row += at->rows;
    if (at->row == whole.rows) {
        at->row = 0;
        at->column += at->columns;
    }
    at->rows = vs_least(height, whole.rows - at->row);
    at->columns = vs_least(TILE_VALUES / height, whole.columns - at->column);
    return at->columns > 0;
}

vs_matrix vs_new_matrix(vs_job *job, size_t rows, size_t columns)
{
    return vs_packed(vs_alloc(job, rows, columns * sizeof(double)), rows, columns);
}

vs_status vs_copy_matrix(vs_job *job, vs_matrix from, vs_matrix to)
{
    for (tile at = {0}; next_tile(from, &at);) {
        for (size_t j = at.column; j < at.column + at.columns; j++)
            for (size_t i = at.row; i < at.row + at.rows; i++)
                *vs_at(to, i, j) = *vs_at(from, i, j);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

static double apply(vs_operation operation, double a, double b)
{
    switch (operation) {
    case VS_ADD:
        return a + b;
    case VS_SUBTRACT:
        return a - b;
    case VS_MULTIPLY:
        return a * b;
    default:
        return a / b;
    }
}

vs_status vs_elementwise(vs_job *job, vs_operation operation, vs_matrix a, vs_matrix b,
                         vs_matrix result)
{
    for (tile at = {0}; next_tile(a, &at);) {
        for (size_t j = at.column; j < at.column + at.columns; j++)
            for (size_t i = at.row; i < at.row + at.rows; i++)
                *vs_at(result, i, j) = apply(operation, *vs_at(a, i, j), *vs_at(b, i, j));
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_fill_with_zeros(vs_job *job, vs_matrix a)
{
    double zero = 0;
    return vs_copy_matrix(job, vs_repeated(&zero, a.rows, a.columns), a);
}

vs_status vs_require_finite(vs_job *job, vs_matrix a, const char *name)
{
    for (tile at = {0}; next_tile(a, &at);) {
        for (size_t j = at.column; j < at.column + at.columns; j++)
            for (size_t i = at.row; i < at.row + at.rows; i++)
                if (!isfinite(*vs_at(a, i, j)))
                    return vs_fail(job, "%s holds %s in row %zu, column %zu; it must be finite",
                                   name, isnan(*vs_at(a, i, j)) ? "NaN" : "an infinity", i + 1,
                                   j + 1);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
