#include "prior/g_mixture.h"

#include "base/vector.h"
#include "math/quadrature.h"

VS_INLINE vs_vec log_density(const vs_g_density *density, vs_vec t, vs_vec g)
{
    if (!density->table)
        return density->constant + density->slope * t -
               density->decay * vs_log(g + density->shift) - density->barrier / g;
    vs_vec value = {0};
    for (int lane = 0; lane < VS_LANES; lane++)
        value[lane] = vs_log_density_at(density->table, t[lane]);
    return value;
}

static void add_test_based(const vs_g_mixture *model, const double *g, const double *log_prior,
                           double *log_value)
{
    double log_base[VS_PANEL_NODES];
    for (size_t i = 0; i < VS_PANEL_NODES; i += VS_LANES)
        vs_store(log_base + i, vs_load(log_prior + i) - model->half_k * vs_log1p(vs_load(g + i)));
    for (size_t j = 0; j < VS_INTEGRALS; j += VS_LANES) {
        const vs_vec q = vs_load(model->q + j);
        const vs_vec half_deviance = (1 - q) / (2 * q);
        for (size_t i = 0; i < VS_PANEL_NODES; i++)
            vs_store(log_value + i * VS_INTEGRALS + j, log_base[i] - half_deviance / (1 + g[i]));
    }
}

void VS_PER_ISA(vs_g_mixture_integrand)(void *mixture, const double *t, double *log_value)
{
    const vs_g_mixture model = *(const vs_g_mixture *)mixture;
    double g[VS_PANEL_NODES];
    double log_prior[VS_PANEL_NODES];
    for (size_t i = 0; i < VS_PANEL_NODES; i += VS_LANES) {
        const vs_vec nodes = vs_load(t + i);
        const vs_vec g_nodes = model.density.lower + vs_exp(nodes);
        vs_store(g + i, g_nodes);
        vs_store(log_prior + i,
                 log_density(&model.density, nodes, g_nodes) - model.power * vs_log1p(g_nodes));
    }
    if (model.is_test_based) {
        add_test_based(&model, g, log_prior, log_value);
        return;
    }
    for (size_t j = 0; j < VS_INTEGRALS; j += VS_LANES) {
        const vs_vec q = vs_load(model.q + j);
        for (size_t i = 0; i < VS_PANEL_NODES; i++) {
            const vs_vec gain = vs_log1p(g[i] * (1 - q) / (1 + g[i] * q));
            vs_store(log_value + i * VS_INTEGRALS + j,
                     log_prior[i] + model.half_residual * gain - model.half_k * vs_log1p(g[i] * q));
        }
    }
}
