#include "family/member.h"

#include <math.h>
#include <string.h>

#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"
#include "model/pseudo_inverse.h"

size_t vs_place_member(const vs_problem *problem, vs_terms model, void *memory, vs_member *member)
{
    size_t count = 0;
    for (size_t i = 0; i < model.size; i++)
        count += vs_term_width(problem, model.terms[i]);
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

static vs_status invert_triangle(const vs_model_fit *fit, vs_member *member)
{
    member->triangular = fit->rank == fit->count;
    member->basis.columns = fit->rank;
    member->gain = 1 - fit->q;
    for (size_t j = 0; j < fit->rank; j++) {
        member->score[j] = *vs_at(fit->r, j, fit->count);
        member->share[j] = 1;
    }
    return vs_pseudo_inverse(fit, member->basis);
}

static vs_status decompose(const vs_model_fit *fit, vs_member *member)
{
    const size_t k = fit->count, directions = member->basis.columns;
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

vs_status vs_fit_member(vs_fitter *fitter, vs_terms model, vs_member *member)
{
    vs_model_fit *fit = &fitter->fit;
    const vs_problem *problem = fit->problem;
    VS_TRY(vs_fit_model(fit, model.terms, model.size));
    const size_t k = fit->count, degrees = problem->n - problem->k0;
    const bool saturated = !problem->g_prior && k >= degrees;
    if (!saturated && fit->singular)
        return vs_fail(fit->job, "the model is singular");
    memcpy(member->columns, fit->columns, k * sizeof *member->columns);
    member->q = saturated ? 0 : fit->q;
    member->degrees = vs_model_degrees(problem, fit->rank);
    if (problem->g_prior || k == 0) {
        VS_TRY(invert_triangle(fit, member));
        VS_TRY(vs_shrinkage_under_g(&fitter->shrinkage, problem->g_prior, fit->rank, member->q));
    } else {
        VS_TRY(decompose(fit, member));
        VS_TRY(vs_shrinkage_under_fbf(&fitter->shrinkage, degrees, k, member->q, member->gain));
    }
    member->t_mean = fitter->shrinkage.mean;
    member->t_variance = fitter->shrinkage.variance;
    return vs_poll(fit->job);
}

vs_status vs_fit_passing_member(vs_fitter *fitter, vs_terms model, vs_member *member)
{
    vs_job *job = fitter->fit.job;
    vs_free(job, fitter->memory);
    fitter->memory = vs_alloc(job, vs_place_member(fitter->fit.problem, model, NULL, NULL), 1);
    VS_TRY(vs_job_status(job));
    vs_place_member(fitter->fit.problem, model, fitter->memory, member);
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
