#include "family/subtrees.h"

#include <math.h>

/* A floor under the rank that so many of the free terms add. */
static size_t least_rank(const vs_node *node, const vs_subtree_bounds *bounds, size_t added)
{
    if (node->may_overlap)
        return added;
    const size_t left_out = (node->free_terms - added) * bounds->widest_term;
    const size_t by_widest = node->free_columns - vs_least(left_out, node->free_columns);
    const size_t by_narrowest = added * bounds->narrowest_term;
    return by_widest > by_narrowest ? by_widest : by_narrowest;
}

void vs_bound_by_terms(const vs_node *node, const vs_subtree_bounds *bounds, double *by_columns,
                       double *by_terms)
{
    /* B need not fall as columns are added. */
    for (size_t c = node->free_columns; c-- > 1;)
        by_columns[c] = fmax(by_columns[c], by_columns[c + 1]);
    for (size_t added = 0; added <= node->free_terms; added++)
        by_terms[added] = by_columns[least_rank(node, bounds, added)];
}
