/* The Poisson likelihood with the log link. Its loss is half the deviance. */
#include "family/glm/counts.h"
#include "family/glm/likelihood.h"

static vs_status evaluate(vs_evaluation *at)
{
    const size_t rows = at->rows->count;
    const double *predictor = at->predictor;
    const double *counts = at->rows->y;
    const double *weights = at->rows->weight;
    double *residual = at->residual;
    double *curvature = at->curvature;
    vs_find_ratios(predictor, rows, curvature);

    vs_vec loss = {0};
    for (size_t i = 0; i < rows; i += VS_LANES) {
        const vs_vec count = vs_load(counts + i);
        const vs_mask is_positive = count > 0;
        const vs_vec scale = vs_load(weights + i) * vs_max(count, vs_splat(1));

        const vs_vec log_ratio = vs_min(vs_splat(VS_LARGEST_LOG_RATIO), vs_load(predictor + i));
        const vs_vec ratio = vs_load(curvature + i);
        const vs_vec above_tangent = vs_exp_above_tangent(log_ratio, ratio);
        loss += scale * vs_select(is_positive, above_tangent, ratio);
        vs_store(residual + i, -scale * vs_select(is_positive, above_tangent + log_ratio, ratio));
        vs_store(curvature + i, scale * ratio);
    }
    at->loss = vs_sum(loss);
    return VS_OK;
}

const vs_likelihood *VS_PER_ISA(vs_poisson_likelihood)(void)
{
    static const vs_likelihood POISSON = {.prepare = vs_prepare_counts,
                                          .evaluate = evaluate,
                                          .has_intercept = true,
                                          .relative_cost = 1};
    return &POISSON;
}
