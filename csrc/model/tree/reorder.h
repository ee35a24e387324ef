/* Puts a node's free terms in a new order. Excluding a term changes what the others are worth, and
 * deciding the most valuable first makes a pruned tree of correlated columns many times smaller. */
#ifndef VS_MODEL_TREE_REORDER_H
#define VS_MODEL_TREE_REORDER_H

#include "model/tree/tree.h"

/* The tree's scratch space holds this many arrays, each as long as a padded row. */
enum { VS_REORDER_ARRAYS = 5 };

/* Fills `to`, another triangle than the node's. No free term may be tied by heredity. */
VS_DECLARE_PER_ISA(void, vs_reorder, (const vs_tree *tree, const vs_node *node, vs_triangle *to));

#endif
