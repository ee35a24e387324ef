/* One model's posterior under a g-prior. Its basis is the inverse of its triangle, or the
 * pseudo-inverse where terms overlap, and every direction shrinks alike. */
#include "family/degrees.h"
#include "family/gaussian/scratch.h"
#include "model/pseudo_inverse.h"

enum { Q_STEPS = 16 };

vs_status vs_gaussian_posterior(void *scratch, vs_model model, vs_member *member,
                                vs_shrinkage *shrinkage)
{
    vs_gaussian *self = scratch;
    const vs_model_fit *fit = &self->fit;
    VS_TRY(vs_fit_model(&self->fit, model.terms, model.size));

    member->q = fit->q;
    member->gain = 1 - fit->q;
    member->degrees = vs_model_degrees(self->problem, fit->rank);
    member->triangular = fit->rank == fit->count;
    member->basis.columns = fit->rank;
    for (size_t i = 0; i < fit->rank; i++) {
        member->score[i] = *vs_at(fit->r, i, fit->count);
        member->share[i] = 1;
    }
    VS_TRY(vs_pseudo_inverse(fit, member->basis));
    return vs_find_g_shrinkage(self->prior, fit->rank, fit->q, shrinkage);
}

/* The multiple is the mean of g / (1 + g). Under any density on g that falls as Q rises, so its
 * value at the next step of a grid is a floor. */
vs_status vs_gaussian_least_multiple(void *scratch, size_t rank, double q, double *multiple)
{
    vs_gaussian *self = scratch;
    if (!self->multiples)
        self->multiples = VS_NEW(self->job, double, (self->prior->max_columns + 1) * Q_STEPS);
    VS_TRY(vs_job_status(self->job));

    const size_t step = vs_least((size_t)(q * Q_STEPS), Q_STEPS - 1);
    double *known = &self->multiples[rank * Q_STEPS + step];
    if (*known == 0) {
        VS_TRY(
            vs_find_g_shrinkage(self->prior, rank, (double)(step + 1) / Q_STEPS, &self->shrinkage));
        *known = 1 - self->shrinkage.mean;
    }
    *multiple = *known;
    return VS_OK;
}
