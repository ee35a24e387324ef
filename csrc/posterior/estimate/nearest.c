#include "posterior/estimate/nearest.h"

#include <math.h>
#include <string.h>

#include "family/family.h"
#include "math/householder.h"
#include "model/least_squares.h"

typedef struct {
    const vs_problem *problem;
    vs_fitter fitter;
    vs_model_fit fit;
    double *target; /* by row of z */
    double *gap;    /* by row of z */
    double *slopes; /* scratch, by row of z: no model has a higher rank */
    bool *present;  /* scratch, by term */
    vs_model best;
    vs_model trial;
    double least;
} seeker;

static void add_column(const vs_problem *problem, size_t column, double slope, double *sum)
{
    const double *values = vs_at(problem->z, 0, column);
    for (size_t i = 0; slope != 0 && i < problem->z.rows; i++)
        sum[i] += slope * values[i];
}

static bool has_prior_mass(const seeker *self, vs_model model)
{
    const double cost = vs_model_cost(self->problem, model.terms, model.size, self->present);
    return self->problem->log_prior[model.size] - cost > -INFINITY;
}

/* Where the fitted values are a multiple of the least-squares ones, this bounds the model's
 * distance from below, without finding its own multiple. Elsewhere the bound is 0. */
static vs_status bound_distance(seeker *self, vs_model model, double *bound)
{
    const vs_family *family = self->problem->family;
    const vs_model_fit *fit = &self->fit;
    *bound = 0;
    if (!family->least_multiple)
        return VS_OK;
    VS_TRY(vs_fit_model(&self->fit, model.terms, model.size));
    const size_t rows = self->problem->z.rows;
    const size_t k = fit->rank;
    if (k == 0 || k > self->problem->max_columns || fit->singular)
        return VS_OK;
    double multiple = 0;
    VS_TRY(family->least_multiple(self->fitter.scratch, k, fit->q, &multiple));
    memset(self->gap, 0, rows * sizeof *self->gap);
    for (size_t j = k; j-- > 0;) {
        double rest = *vs_at(fit->r, j, fit->count);
        for (size_t later = j + 1; later < k; later++)
            rest -= *vs_at(fit->r, j, fit->basis[later]) * self->slopes[later];
        self->slopes[j] = rest / *vs_at(fit->r, j, fit->basis[j]);
        add_column(self->problem, fit->columns[fit->basis[j]], self->slopes[j], self->gap);
    }
    multiple =
        fmax(multiple, vs_dot(self->gap, self->target, rows) / vs_dot(self->gap, self->gap, rows));
    for (size_t i = 0; i < rows; i++)
        self->gap[i] = self->target[i] - multiple * self->gap[i];
    *bound = vs_dot(self->gap, self->gap, rows);
    return VS_OK;
}

static vs_status consider(seeker *self, vs_model model)
{
    const size_t rows = self->problem->z.rows;
    double log_bf = -INFINITY;
    if (has_prior_mass(self, model)) {
        double bound = 0;
        VS_TRY(bound_distance(self, model, &bound));
        if (!(bound > self->least))
            VS_TRY(self->problem->family->log_bf(self->fitter.scratch, &model, 1, &log_bf));
    }
    if (!(log_bf > -INFINITY))
        return vs_poll(self->fitter.job);
    vs_member member;
    VS_TRY(vs_fit_passing_member(&self->fitter, model, &member));
    memcpy(self->gap, self->target, rows * sizeof *self->gap);
    for (size_t j = 0; j < member.basis.rows; j++) {
        const vs_linear_form slope = vs_slope_form(&member, j);
        add_column(self->problem, member.columns[j], -vs_form_location(slope, member.t_mean),
                   self->gap);
    }
    const double distance = vs_dot(self->gap, self->gap, rows);
    if (distance < self->least) {
        self->least = distance;
        self->best.size = model.size;
        memcpy(self->best.terms, model.terms, model.size * sizeof *model.terms);
    }
    return VS_OK;
}

static vs_status try_every_model(seeker *self)
{
    for (size_t set = 0; set < (size_t)1 << self->problem->terms; set++) {
        self->trial.size = 0;
        for (size_t term = 0; term < self->problem->terms; term++)
            if (set >> term & 1)
                self->trial.terms[self->trial.size++] = term;
        VS_TRY(consider(self, self->trial));
    }
    return VS_OK;
}

/* The best model so far, with `term` added or dropped. */
static vs_status try_neighbour(seeker *self, size_t term)
{
    size_t i = 0;
    self->trial.size = 0;
    while (i < self->best.size && self->best.terms[i] < term)
        self->trial.terms[self->trial.size++] = self->best.terms[i++];
    if (i < self->best.size && self->best.terms[i] == term)
        i++;
    else
        self->trial.terms[self->trial.size++] = term;
    while (i < self->best.size)
        self->trial.terms[self->trial.size++] = self->best.terms[i++];
    return consider(self, self->trial);
}

/* Terms that no model of the sample holds are left out, which bounds the work when d is large. */
static vs_status descend(seeker *self, vs_model_set sample)
{
    bool *sampled = VS_NEW(self->fitter.job, bool, self->problem->terms);
    VS_TRY(vs_job_status(self->fitter.job));
    for (size_t m = 0; m < sample.count; m++) {
        VS_TRY(consider(self, sample.models[m]));
        for (size_t i = 0; i < sample.models[m].size; i++)
            sampled[sample.models[m].terms[i]] = true;
    }
    for (double before = INFINITY; self->least < before;) {
        before = self->least;
        for (size_t term = 0; term < self->problem->terms; term++)
            if (sampled[term])
                VS_TRY(try_neighbour(self, term));
    }
    return VS_OK;
}

vs_status vs_nearest_model(vs_job *job, const vs_problem *problem, const double *slopes,
                           vs_model_set sample, vs_model *nearest)
{
    seeker self = {.problem = problem,
                   .fitter = vs_new_fitter(job, problem),
                   .target = VS_NEW(job, double, problem->z.rows),
                   .gap = VS_NEW(job, double, problem->z.rows),
                   .slopes = VS_NEW(job, double, problem->z.rows),
                   .fit = {.job = job, .problem = problem},
                   .present = VS_NEW(job, bool, problem->terms),
                   .best.terms = VS_NEW(job, size_t, problem->terms),
                   .trial.terms = VS_NEW(job, size_t, problem->terms),
                   .least = INFINITY};
    VS_TRY(vs_job_status(job));
    VS_TRY(problem->family->start(job, problem, NULL, &self.fitter.scratch));
    for (size_t j = 0; j < vs_response_column(problem); j++)
        add_column(problem, j, slopes[j], self.target);
    VS_TRY(problem->terms <= VS_NEAREST_ENUMERATED ? try_every_model(&self)
                                                   : descend(&self, sample));
    *nearest = self.best;
    return VS_OK;
}
