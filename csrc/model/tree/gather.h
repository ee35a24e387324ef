#ifndef VS_MODEL_TREE_GATHER_H
#define VS_MODEL_TREE_GATHER_H

#include "model/tree/tree.h"

/* Copies the multipliers of row `from` for the first `count` of `columns`, which it must have. */
static inline void vs_gather_row(const vs_tree *tree, const vs_triangle *triangle, size_t from,
                                 const size_t *columns, size_t count, double *to, size_t step)
{
    const double *row = triangle->rows + vs_row_start(from);
    double *by_column = tree->scratch;
    for (size_t i = 0; i < from; i++)
        by_column[triangle->columns[i]] = row[i];
    for (size_t i = 0; i < count; i++)
        to[step * i] = by_column[columns[i]];
}

#endif
