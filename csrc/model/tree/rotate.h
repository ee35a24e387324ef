/* One step of Gentleman's square-root-free Givens rotation, for scalars and vectors alike. */
#ifndef VS_MODEL_TREE_ROTATE_H
#define VS_MODEL_TREE_ROTATE_H

/* A moving row of the given `weight`, whose leading entry is `lead`, meets a row with `pivot`.
 * Declares new_pivot, keep and take, and lowers the weight. For each later column, with u in the
 * standing row and x in the moving one, u becomes keep u + take x, and x becomes x - lead u. */
#define VS_ROTATION(type, pivot, lead, weight)                                         \
    const type pull = (weight) * (lead), new_pivot = (pivot) + pull * (lead);          \
    const type inverse = 1 / new_pivot, keep = (pivot)*inverse, take = pull * inverse; \
    (weight) *= keep

#endif
