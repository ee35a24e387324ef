/* The anchor: the few terms that nearly every model of a sampler holds. Fits that start from their
 * estimates are a step or two from the end. It is found once, by forward selection on the score
 * statistics, so a score still depends on nothing but its model. */
#include <string.h>

#include "family/glm/products.h"
#include "family/glm/scratch.h"

enum { MOST_TERMS = 24, TRIED_TERMS = 4 };

typedef struct {
    vs_glm *glm;
    vs_model model;
    double deviance;
    double *scores; /* by column, at the model's estimate */
    bool *is_tried; /* by term, in this round */
    vs_anchor *anchor;
} selection;

static vs_status find_scores(const selection *self)
{
    const vs_glm *glm = self->glm;
    const vs_rows *rows = &glm->data->rows;
    for (size_t j = 0; j < vs_response_column(glm->problem); j++) {
        const double *column = vs_at(rows->columns.values, 0, rows->columns.k0 + j);
        VS_DISPATCH(glm->job->isa, vs_column_products)
        ((vs_column_list){&column, 1}, glm->solver.at.residual, rows->count, &self->scores[j]);
        VS_TRY(vs_poll(glm->job));
    }
    return VS_OK;
}

/* Columns have length 1 under the null model's information, so squared scores are like deviances.
 */
static size_t most_promising_term(const selection *self)
{
    const vs_problem *problem = self->glm->problem;
    size_t best = VS_NO_TERM;
    double most = 0;
    for (size_t term = 0; term < problem->terms; term++) {
        double sum = 0;
        for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
            sum += self->scores[j] * self->scores[j];
        const double mean = sum / (double)vs_term_width(problem, term);
        if (!self->is_tried[term] && mean > most) {
            most = mean;
            best = term;
        }
    }
    return best;
}

static void adopt_estimate(const selection *self)
{
    const vs_problem *problem = self->glm->problem;
    const vs_iterate *iterate = &self->glm->iterates[0];
    const size_t null_count = vs_null_count(&self->glm->data->rows);
    memcpy(self->anchor->null.coefficients, iterate->coefficients, null_count * sizeof(double));
    self->anchor->null.dispersion = iterate->dispersion;
    const double *slope = iterate->coefficients + null_count;
    for (size_t i = 0; i < self->model.size; i++) {
        const size_t term = self->model.terms[i];
        for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
            self->anchor->slopes[j] = *slope++;
    }
}

/* Keeps a term if it raises the deviance by more than chance would among so many, and leaves the
 * estimate finite and unique. */
static vs_status try_term(selection *self, size_t term, bool *is_kept)
{
    vs_glm *glm = self->glm;
    const vs_model larger = {self->model.terms, self->model.size + 1};
    larger.terms[self->model.size] = term;
    vs_glm_fit fit;
    VS_TRY(vs_glm_fit_model(glm, larger, (vs_model){0}, false, &fit));

    const vs_iterate *iterate = &glm->iterates[0];
    const double width = (double)vs_term_width(glm->problem, term);
    const double chance = 2 * log((double)glm->problem->terms) + 4 * width;
    *is_kept = fit.has_mass && fit.rank == vs_model_width(glm->problem, larger) &&
               iterate->factored == iterate->count && !iterate->is_separated &&
               fit.deviance > self->deviance + chance;
    if (*is_kept) {
        self->model = larger;
        self->deviance = fit.deviance;
        adopt_estimate(self);
    }
    return VS_OK;
}

/* The solver's last evaluation must be at the model's estimate, and is so again if it grows. */
static vs_status grow(selection *self, bool *has_grown)
{
    VS_TRY(find_scores(self));
    memset(self->is_tried, 0, self->glm->problem->terms * sizeof *self->is_tried);
    for (size_t i = 0; i < self->model.size; i++)
        self->is_tried[self->model.terms[i]] = true;
    *has_grown = false;
    for (size_t tried = 0; tried < TRIED_TERMS && !*has_grown; tried++) {
        const size_t term = most_promising_term(self);
        if (term == VS_NO_TERM)
            break;
        self->is_tried[term] = true;
        VS_TRY(try_term(self, term, has_grown));
    }
    return VS_OK;
}

vs_status vs_glm_find_anchor(vs_job *job, const vs_problem *problem, const void **shared)
{
    void *scratch = NULL;
    VS_TRY(problem->family->start(job, problem, NULL, &scratch));
    selection self = {.glm = scratch,
                      .model = {.terms = VS_NEW(job, size_t, MOST_TERMS)},
                      .scores = VS_NEW(job, double, problem->z.columns),
                      .is_tried = VS_NEW(job, bool, problem->terms),
                      .anchor = VS_NEW(job, vs_anchor, 1)};
    VS_TRY(vs_job_status(job));
    self.anchor->null.coefficients = VS_NEW(job, double, problem->k0);
    self.anchor->slopes = VS_NEW(job, double, problem->z.columns);
    VS_TRY(vs_job_status(job));

    vs_glm_fit null;
    VS_TRY(vs_glm_fit_model(self.glm, self.model, (vs_model){0}, true, &null));
    bool has_grown = true;
    while (has_grown && self.model.size < MOST_TERMS)
        VS_TRY(grow(&self, &has_grown));
    *shared = self.model.size > 0 ? self.anchor : NULL;
    return VS_OK;
}
