#include "family/member.h"

#include <math.h>
#include <string.h>

#include "family/degrees.h"

enum { DIRECTIONS_PER_POLL = 16 };

size_t vs_place_member(const vs_problem *problem, vs_model model, void *memory, vs_member *member)
{
    const size_t count = vs_model_width(problem, model);
    const size_t directions = vs_least(count, problem->z.rows);
    const size_t k0 = problem->family->has_known_scale ? problem->k0 : 0;
    const size_t null_values = k0 * (1 + directions + k0);
    if (memory) {
        double *null = memory;
        double *values = null + null_values;
        *member = (vs_member){.score = values,
                              .share = values + directions,
                              .basis = vs_packed(values + 2 * directions, count, directions),
                              .columns = (size_t *)(values + (2 + count) * directions)};
        if (k0 > 0)
            member->null = (vs_null_part){.shift = null,
                                          .lean = vs_packed(null + k0, k0, directions),
                                          .root = vs_packed(null + k0 * (1 + directions), k0, k0)};
    }
    return (null_values + (2 + count) * directions + count) * sizeof(double);
}

vs_status vs_fit_member(vs_fitter *fitter, vs_model model, vs_member *member)
{
    const vs_family *family = fitter->problem->family;
    if (!fitter->scratch)
        VS_TRY(family->start(fitter->job, fitter->problem, NULL, &fitter->scratch));
    vs_list_columns(fitter->problem, model, member->columns);
    VS_TRY(family->posterior(fitter->scratch, model, member, &fitter->shrinkage));
    member->t_mean = fitter->shrinkage.mean;
    member->t_variance = fitter->shrinkage.variance;
    return vs_poll(fitter->job);
}

vs_status vs_fit_passing_member(vs_fitter *fitter, vs_model model, vs_member *member)
{
    vs_job *job = fitter->job;
    vs_free(job, fitter->memory);
    fitter->memory = vs_alloc(job, vs_place_member(fitter->problem, model, NULL, NULL), 1);
    VS_TRY(vs_job_status(job));
    vs_place_member(fitter->problem, model, fitter->memory, member);
    return vs_fit_member(fitter, model, member);
}

vs_linear_form vs_slope_form(const vs_member *member, size_t j)
{
    vs_linear_form form = {.null_space_variance = member->free};
    for (size_t i = member->triangular ? j : 0; i < member->basis.columns; i++) {
        const double loading = *vs_at(member->basis, j, i);
        const double share = member->share[i];
        form.mean += loading * member->score[i];
        form.shrinkable_mean += loading * member->score[i] * share;
        form.variance += loading * loading;
        form.shrinkable_variance += loading * loading * share;
        if (member->free > 0)
            form.null_space_variance -= loading * loading / share;
    }
    form.null_space_variance = fmax(form.null_space_variance, 0);
    return form;
}

/* Adds factor v v' to a lower triangle that is stored by rows. */
static void add_outer_product(double factor, const double *v, size_t length, double *triangle)
{
    for (size_t a = 0; a < length; a++) {
        const double multiple = factor * v[a];
        for (size_t b = 0; b <= a; b++)
            triangle[b] += multiple * v[b];
        triangle += a + 1;
    }
}

/* The mean over t of the slopes' covariance given t. The null space gets its variance as every
 * direction does, less that of the basis's directions. */
static vs_status add_mean_covariance(vs_job *job, const vs_member *member, double *covariance)
{
    const size_t count = member->basis.rows;
    const double per_square = vs_variance_per_square(member->degrees);
    const vs_linear_form null_direction = {.null_space_variance = 1};
    const double null_variance = per_square * vs_mean_form_square(member, null_direction);

    for (size_t i = 0; i < member->basis.columns; i++) {
        const vs_linear_form direction = {.variance = 1, .shrinkable_variance = member->share[i]};
        double variance = per_square * vs_mean_form_square(member, direction);
        if (member->free > 0)
            variance -= null_variance / member->share[i];
        const size_t length = member->triangular ? i + 1 : count;
        add_outer_product(variance, vs_at(member->basis, 0, i), length, covariance);
        if (i % DIRECTIONS_PER_POLL == 0)
            VS_TRY(vs_poll(job));
    }
    for (size_t a = 0; a < count; a++)
        covariance[a * (a + 1) / 2 + a] += null_variance * member->free;
    return VS_OK;
}

/* By the law of total covariance, over t. */
vs_status vs_member_moments(vs_job *job, const vs_member *member, double *mean, double *covariance)
{
    const size_t count = member->basis.rows;
    memset(covariance, 0, count * (count + 1) / 2 * sizeof *covariance);

    /* Until it is filled, `mean` holds the parts of the means that vary with t. */
    for (size_t j = 0; j < count; j++)
        mean[j] = vs_slope_form(member, j).shrinkable_mean;
    add_outer_product(member->t_variance, mean, count, covariance);
    for (size_t j = 0; j < count; j++)
        mean[j] = vs_form_location(vs_slope_form(member, j), member->t_mean);

    return add_mean_covariance(job, member, covariance);
}
