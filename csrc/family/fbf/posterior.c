/* One model's posterior under FBF. Its basis is the right singular vectors over their values s, and
 * direction i takes the share (s_min / s_i)^2 of the shrinkage. */
#include <math.h>

#include "family/fbf/scratch.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"
#include "math/special.h"

/* A point this far below the peak, in log mass, adds nothing. */
static const double DEPTH = 36;

static vs_status decompose(const vs_model_fit *fit, vs_member *member)
{
    const size_t k = fit->count;
    const size_t directions = member->basis.columns;
    const vs_matrix left = vs_new_matrix(fit->job, directions, directions);
    double *values = member->share;
    VS_TRY(vs_job_status(fit->job));
    VS_TRY(vs_svd(fit->job, vs_part(fit->r, 0, 0, directions, k), left, values, member->basis));
    const double least = values[directions - 1];
    if (!(least > 0))
        return vs_fail(fit->job, "the model is singular");

    for (size_t i = 0; i < directions; i++) {
        for (size_t j = 0; j < k; j++)
            *vs_at(member->basis, j, i) /= values[i];
        member->score[i] = vs_dot(vs_at(left, 0, i), vs_at(fit->r, 0, k), directions);
        member->share[i] = least / values[i] * (least / values[i]);
        member->gain += member->score[i] * member->score[i] * member->share[i];
    }
    member->free = k > directions ? 1 / (least * least) : 0;
    vs_free(fit->job, left.data);
    return VS_OK;
}

/* t = r / (r + ratio), where r / (1 + r) ~ Beta(a, b), by the trapezoidal rule in log r. It goes
 * outwards from the mode until neither the mass nor t^2 has anything left. */
static void add_beta(vs_shrinkage *shrinkage, double a, double b, double ratio)
{
    const double mode = log(a / b);
    const double step = fmin(0.5, 0.6 * sqrt(1 / a + 1 / b));
    const double peak = -a * vs_log1p_exp(-mode) - b * vs_log1p_exp(mode);
    const double typical = 1 / (1 + ratio * b / a);
    for (int direction = -1; direction <= 1; direction += 2)
        for (int i = direction > 0; vs_job_status(shrinkage->job) == VS_OK; i++) {
            const double x = mode + direction * i * step;
            const double t = 1 / (1 + ratio * exp(-x));
            const double log_mass = -a * vs_log1p_exp(-x) - b * vs_log1p_exp(x) - peak;
            if (!(log_mass + 2 * log(fmax(t / typical, 1)) > -DEPTH))
                break;
            vs_add_shrinkage(shrinkage, t, log_mass);
        }
}

vs_status vs_fbf_posterior(void *scratch, vs_model model, vs_member *member,
                           vs_shrinkage *shrinkage)
{
    vs_fbf *self = scratch;
    const vs_model_fit *fit = &self->fit;
    VS_TRY(vs_fit_model(&self->fit, model.terms, model.size));
    const size_t k = fit->count;
    const size_t degrees = self->problem->n - self->problem->k0;
    const bool is_saturated = k >= degrees;
    member->q = is_saturated ? 0 : fit->q;
    member->degrees = (double)degrees;
    if (k > 0)
        VS_TRY(decompose(fit, member));

    /* Maruyama and George's t = u Q / (Q + A (1 - u)). The null model has no slope to shrink. */
    shrinkage->count = 0;
    if (k == 0)
        vs_add_shrinkage(shrinkage, 0, 0);
    else if (is_saturated)
        add_beta(shrinkage, 0.5, 0.5, 1);
    else
        add_beta(shrinkage, (double)k / 2 + 0.25, vs_fbf_shape(degrees, k),
                 1 + member->gain / member->q);
    return vs_normalise_shrinkage(shrinkage);
}
