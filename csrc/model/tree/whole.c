/* A node's whole triangle, put together from its own rows and those that its ancestors included. */
#include "model/tree/gather.h"

/* Appends the source's rows above position `below` to a whole triangle of `top` positions so far,
 * and returns how many it then has. */
static size_t append_rows(const vs_tree *tree, const vs_node *source, size_t below, size_t top,
                          double *packed, size_t step, size_t *columns)
{
    for (size_t i = below + 1; i <= source->free_columns; i++) {
        const bool is_aliased = source->free.pivots[i] == 0; /* no other pivot is below the ridge */
        if (is_aliased)
            continue;
        top++;
        double *row = packed + step * top * (top + 1) / 2;
        vs_gather_row(tree, &source->free, i, columns, top, row, step);
        row[step * top] = source->free.pivots[i];
        columns[top] = source->free.columns[i];
    }
    return top;
}

void vs_whole_triangle(const vs_tree *tree, const vs_node *node, double *packed, size_t step,
                       size_t *columns)
{
    columns[0] = node->free.columns[0];
    packed[0] = node->free.pivots[0];
    size_t top = append_rows(tree, node, 0, 0, packed, step, columns);
    for (size_t level = node->size; level-- > 0;) {
        const vs_node *ancestor = &tree->ancestors[level];
        const size_t below =
            ancestor->free_columns - vs_term_width(tree->problem, tree->included[level]);
        top = append_rows(tree, ancestor, below, top, packed, step, columns);
    }
}
