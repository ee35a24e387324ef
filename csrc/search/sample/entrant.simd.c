/* Draws a term to add, in proportion to the weight that the model would then have. */
#include "base/vector.h"
#include "search/sample/walker.h"

vs_status VS_PER_ISA(vs_walker_draw_entrant)(vs_walker *walker, vs_random *random, size_t *term,
                                             double *log_total)
{
    VS_TRY(vs_walker_look(walker));
    const size_t stride = walker->space->stride;
    double *weights = walker->rates;
    vs_vec largest = vs_splat(-INFINITY);
    vs_vec sum = {0};
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec log_weight = vs_select(vs_load(walker->inside + j) > 0, vs_splat(-INFINITY),
                                            vs_load(walker->log_weight + j));
        vs_store(weights + j, log_weight);
        largest = vs_max(log_weight, largest);
    }
    const double shift = vs_largest(largest);
    for (size_t j = 0; j < stride; j += VS_LANES) {
        vs_store(weights + j, vs_exp(vs_load(weights + j) - shift));
        sum += vs_load(weights + j);
    }
    *log_total = shift + log(vs_sum(sum));
    double point = vs_random_uniform(random) * vs_sum(sum);
    for (size_t j = 0; j < stride; j++) {
        if (!(point > 0))
            break;
        if (weights[j] > 0)
            *term = j;
        point -= weights[j];
    }
    return VS_OK;
}
