#include "family/member.h"

#include <math.h>

#include "family/degrees.h"

size_t vs_place_member(const vs_problem *problem, vs_model model, void *memory, vs_member *member)
{
    const size_t count = vs_model_width(problem, model);
    const size_t directions = vs_least(count, problem->z.rows);
    if (memory) {
        double *values = memory;
        *member = (vs_member){.score = values,
                              .share = values + directions,
                              .basis = vs_packed(values + 2 * directions, count, directions),
                              .columns = (size_t *)(values + (2 + count) * directions)};
    }
    return ((2 + count) * directions + count) * sizeof(double);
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

vs_response vs_slope_response(const vs_member *member, size_t j)
{
    vs_response response = {.unseen = member->free};
    for (size_t i = member->triangular ? j : 0; i < member->basis.columns; i++) {
        const double h = *vs_at(member->basis, j, i), share = member->share[i];
        response.mean += h * member->score[i];
        response.pull += h * member->score[i] * share;
        response.variance += h * h;
        response.relief += h * h * share;
        response.unseen -= member->free > 0 ? h * h / share : 0;
    }
    response.unseen = fmax(response.unseen, 0);
    return response;
}

static double covariance_of(const vs_member *member, size_t a, size_t b)
{
    vs_response product = {.unseen = a == b ? member->free : 0};
    double pull_a = 0;
    double pull_b = 0;
    for (size_t i = member->triangular ? a : 0; i < member->basis.columns; i++) {
        const double both = *vs_at(member->basis, a, i) * *vs_at(member->basis, b, i);
        product.variance += both;
        product.relief += both * member->share[i];
        product.unseen -= member->free > 0 ? both / member->share[i] : 0;
    }
    for (size_t i = 0; member->t_variance > 0 && i < member->basis.columns; i++) {
        pull_a += *vs_at(member->basis, a, i) * member->score[i] * member->share[i];
        pull_b += *vs_at(member->basis, b, i) * member->score[i] * member->share[i];
    }

    /* The mean of (q + t gain) (variance - t relief) + gain (1 - t) unseen. */
    const double t = member->t_mean;
    const double square = (member->q + t * member->gain) * (product.variance - t * product.relief) -
                          member->t_variance * member->gain * product.relief +
                          member->gain * (1 - t) * product.unseen;
    return square * vs_variance_per_square(member->degrees) + member->t_variance * pull_a * pull_b;
}

void vs_member_moments(const vs_member *member, double *mean, double *covariance)
{
    for (size_t a = 0; a < member->basis.rows; a++) {
        const vs_response slope = vs_slope_response(member, a);
        mean[a] = slope.mean - member->t_mean * slope.pull;
        for (size_t b = 0; b <= a; b++)
            *covariance++ = covariance_of(member, a, b);
    }
}
