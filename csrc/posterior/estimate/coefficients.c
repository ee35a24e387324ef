#include "posterior/estimate/coefficients.h"

#include <math.h>

/* A density is drawn between the points with this much of it beyond them. */
static const double UNDRAWN_TAIL = 5e-4;

/* Where the search for a quantile starts, in scales from the centre. */
static const double FIRST_GUESS = -1;

/* The probability strictly beyond zero. */
static double beyond_zero(const vs_marginal *marginal, vs_side side)
{
    if (!(marginal->continuous > 0))
        return 0;
    return marginal->continuous * vs_mixture_tail(&marginal->mixture, side, 0);
}

/* The value with that probability beyond it, the atom counted. */
static double quantile(const vs_marginal *marginal, vs_side side, double probability)
{
    const double before_atom = beyond_zero(marginal, side);
    const double atom = 1 - marginal->continuous;
    if (probability >= before_atom && probability <= before_atom + atom)
        return 0;
    const double continuous = probability < before_atom ? probability : probability - atom;
    const double share = continuous / marginal->continuous;
    return vs_mixture_quantile(&marginal->mixture, side, share, FIRST_GUESS);
}

vs_status vs_tabulate_coefficients(vs_marginals *marginals, double level,
                                   const vs_coefficient_table *table)
{
    const double tail = (1 - level) / 2;
    for (size_t j = 0; j < vs_coefficient_count(marginals->block.units); j++) {
        vs_marginal marginal;
        VS_TRY(vs_find_marginal(marginals, j, &marginal));
        table->mean[j] = marginal.mean;
        table->sd[j] = marginal.sd;
        table->lower[j] = quantile(&marginal, VS_LOWER, tail);
        table->upper[j] = quantile(&marginal, VS_UPPER, tail);
        table->p_positive[j] = beyond_zero(&marginal, VS_UPPER);
        table->conditional_mean[j] = marginal.conditional_mean;
        table->conditional_sd[j] = marginal.conditional_sd;
    }
    return VS_OK;
}

vs_status vs_marginal_density(vs_job *job, const vs_marginal *marginal, size_t points, double *x,
                              double *density)
{
    const vs_mixture *mixture = &marginal->mixture;
    const double low = vs_mixture_quantile(mixture, VS_LOWER, UNDRAWN_TAIL, FIRST_GUESS);
    const double high = vs_mixture_quantile(mixture, VS_UPPER, UNDRAWN_TAIL, FIRST_GUESS);
    for (size_t i = 0; i < points; i++) {
        x[i] = low + (high - low) * ((double)i / (double)(points - 1));
        density[i] = marginal->continuous * exp(vs_mixture_log_density(mixture, x[i]));
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
