/* How often pairs of terms are in a sample's models. */
#ifndef VS_POSTERIOR_ESTIMATE_PAIRS_H
#define VS_POSTERIOR_ESTIMATE_PAIRS_H

#include "math/matrix.h"
#include "model/set.h"

/* Squares on the chosen terms: the weight of the models with both, with only the row's term, and
 * with neither. No cell is a difference of others, so an empty one is exactly 0. */
typedef struct {
    vs_matrix both;
    vs_matrix only;
    vs_matrix neither;
} vs_pair_table;

/* `chosen` need not be ascending. The table starts at 0. */
vs_status vs_count_pairs(vs_job *job, size_t terms, vs_model_set sample, vs_model chosen,
                         vs_pair_table table);

#endif
