/* The passes of the exact search for a family that cannot add up a stub's models together. Each is
 * scored by the subtrees' `score_leaves`, or else by log_bf, and in the second pass fitted by
 * `posterior`. */
#ifndef VS_FAMILY_ONE_BY_ONE_H
#define VS_FAMILY_ONE_BY_ONE_H

#include "family/subtrees.h"

vs_status vs_tally_one_by_one(vs_tally *tally, const vs_tree *tree, const vs_node *stub);
vs_status vs_average_one_by_one(vs_averager *averager, const vs_tree *tree, const vs_node *stub);

#endif
