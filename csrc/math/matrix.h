/* A view of doubles as a matrix. It owns nothing. */
#ifndef VS_MATH_MATRIX_H
#define VS_MATH_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double *data;
    size_t rows, columns;
    ptrdiff_t row_step, column_step; /* in doubles, to the next row and the next column */
} vs_matrix;

static inline size_t vs_least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Column-major without gaps, as every matrix is that varsel allocates itself. */
static inline vs_matrix vs_packed(double *data, size_t rows, size_t columns)
{
    return (vs_matrix){data, rows, columns, 1, (ptrdiff_t)rows};
}

static inline bool vs_is_packed(vs_matrix m)
{
    return m.row_step == 1 && (m.columns <= 1 || m.column_step == (ptrdiff_t)m.rows);
}

static inline double *vs_at(vs_matrix m, size_t i, size_t j)
{
    return m.data + (ptrdiff_t)i * m.row_step + (ptrdiff_t)j * m.column_step;
}

static inline vs_matrix vs_column(vs_matrix m, size_t j)
{
    return (vs_matrix){vs_at(m, 0, j), m.rows, 1, m.row_step, m.column_step};
}

/* The rows x columns values whose first is at (i, j). */
static inline vs_matrix vs_part(vs_matrix m, size_t i, size_t j, size_t rows, size_t columns)
{
    return (vs_matrix){vs_at(m, i, j), rows, columns, m.row_step, m.column_step};
}

static inline vs_matrix vs_transposed(vs_matrix m)
{
    return (vs_matrix){m.data, m.columns, m.rows, m.column_step, m.row_step};
}

/* One value, seen in every place. */
static inline vs_matrix vs_repeated(double *value, size_t rows, size_t columns)
{
    return (vs_matrix){value, rows, columns, 0, 0};
}

#endif
