#include "posterior/estimate/combination.h"

#include <math.h>

vs_status vs_start_block(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                         vs_detail detail, vs_block *block)
{
    const size_t active = ensemble->active_count;
    size_t stride = 0;
    for (int tier = 0; tier <= (int)detail; tier++)
        if (ensemble->tiers[tier].count > stride)
            stride = ensemble->tiers[tier].count;
    /* One more line keeps the mixtures' arrays out of each other's cache sets. */
    stride = vs_padded(stride) + VS_MAX_LANES;
    *block =
        (vs_block){.job = job,
                   .ensemble = ensemble,
                   .units = units,
                   .null = VS_NEW(job, double, units->null_factor.rows *VS_BLOCK),
                   .a = VS_NEW(job, double, active *VS_BLOCK),
                   .tile = VS_NEW(job, double, (active + 2 + ensemble->null_count) * VS_MAX_LANES),
                   .gathered = VS_NEW(job, double, active *VS_MAX_LANES),
                   .weight = VS_NEW(job, double, stride),
                   .location = VS_NEW(job, double, stride *VS_MAX_LANES),
                   .inverse_scale = VS_NEW(job, double, stride *VS_MAX_LANES),
                   .stride = stride};
    return vs_job_status(job);
}

static void fill_tile(vs_block *block, const size_t *which, size_t count)
{
    const size_t active = block->ensemble->active_count;
    for (size_t lane = 0; lane < VS_MAX_LANES; lane++) {
        const size_t i = which[lane < count ? lane : 0];
        for (size_t j = 0; j < active; j++)
            block->tile[j * VS_MAX_LANES + lane] = block->a[j * VS_BLOCK + i];
        block->tile[active * VS_MAX_LANES + lane] = block->extra[i];
        block->tile[(active + 1) * VS_MAX_LANES + lane] = block->centre[i];
        for (size_t j = 0; j < block->ensemble->null_count; j++)
            block->tile[(active + 2 + j) * VS_MAX_LANES + lane] = block->null[j * VS_BLOCK + i];
    }
}

vs_status vs_block_mixtures(vs_block *block, vs_detail detail, const size_t *which, size_t count,
                            vs_mixture *mixtures)
{
    const vs_tier tier = block->ensemble->tiers[detail];
    if (block->weights_of != tier.components) {
        for (size_t i = 0; i < tier.count; i++)
            block->weight[i] = tier.components[i].weight;
        block->weights_of = tier.components;
    }
    for (size_t lane = 0; lane < count; lane++)
        mixtures[lane] = (vs_mixture){.by_degrees = tier.by_degrees,
                                      .isa = block->job->isa,
                                      .count = tier.count,
                                      .weight = block->weight,
                                      .location = block->location + lane * block->stride,
                                      .inverse_scale = block->inverse_scale + lane * block->stride,
                                      .stretch = 1};
    fill_tile(block, which, count);
    VS_TRY(VS_DISPATCH(block->job->isa, vs_fill_mixtures)(block, tier, count, mixtures));
    for (size_t lane = 0; lane < count; lane++) {
        vs_pad_mixture(&mixtures[lane]);
        /* Its true mean is 0, and no true variance is known for vs_match_moments. */
        if (vs_has_known_scale(block->ensemble))
            mixtures[lane].shift = -mixtures[lane].centre;
    }
    return VS_OK;
}

double vs_combination_sd(const vs_block *block, size_t i, const vs_mixture *mixture)
{
    if (block->ensemble->infinite_variance)
        return INFINITY;
    return isnan(block->variance[i]) ? vs_mixture_sd(mixture) : sqrt(block->variance[i]);
}
