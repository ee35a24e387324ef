#include "posterior/estimate/draws.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/threads.h"
#include "math/householder.h"
#include "posterior/estimate/null_part.h"

enum { DRAWS_PER_TASK = 512 };

typedef struct {
    vs_fitter fitter;
    double *slopes; /* by column; all 0 between draws */
    double *own;    /* by the member's column */
    double *normal; /* by the member's column */
    double *noise;
    double *coefficients;
} workspace;

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_units *units;
    vs_model_set sample;
    uint64_t seed;
    vs_draws draws;
    size_t *order;         /* of the draws, by model, so that a model is fitted about once */
    workspace *workspaces; /* by worker */
} drawer;

static size_t first_above(const double *ascending, size_t count, double value)
{
    size_t low = 0;
    for (size_t high = count - 1; low < high;) {
        const size_t middle = (low + high) / 2;
        if (ascending[middle] > value)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static vs_status choose_models(drawer *self)
{
    const size_t models = self->sample.count;
    const size_t count = self->draws.coefficients.rows;
    double *passed = VS_NEW(self->job, double, models);
    size_t *first = VS_NEW(self->job, size_t, models + 1);
    self->order = VS_NEW(self->job, size_t, count);
    VS_TRY(vs_job_status(self->job));
    for (size_t m = 0; m < models; m++)
        passed[m] = (m > 0 ? passed[m - 1] : 0) + self->sample.weights[m];
    vs_random random = vs_random_stream(self->seed, VS_DRAWN_MODELS_STREAM);
    for (size_t i = 0; i < count; i++) {
        const double place = vs_random_uniform(&random) * passed[models - 1];
        self->draws.model[i] = first_above(passed, models, place);
        first[self->draws.model[i] + 1]++;
        if (i % 4096 == 0)
            VS_TRY(vs_poll(self->job));
    }
    for (size_t m = 0; m < models; m++)
        first[m + 1] += first[m];
    for (size_t i = 0; i < count; i++)
        self->order[first[self->draws.model[i]]++] = i;
    return VS_OK;
}

/* The slopes of the member's own columns, as member.h gives them. `noise` gains what leans on
 * them. */
static void draw_slopes(const vs_member *member, double t, double sigma, vs_random *random,
                        workspace *at)
{
    const size_t k = member->basis.rows;
    const double free_sd = member->free > 0 ? sigma * sqrt(member->free * (1 - t) / t) : 0;
    for (size_t j = 0; j < k; j++)
        at->own[j] = at->normal[j] = free_sd > 0 ? free_sd * vs_random_normal(random) : 0;
    for (size_t i = 0; i < member->basis.columns; i++) {
        const double *direction = vs_at(member->basis, 0, i);
        const double kept = fmax(1 - t * member->share[i], 0);
        double amount = kept * member->score[i] + sigma * sqrt(kept) * vs_random_normal(random);
        if (free_sd > 0) /* what is left of `normal` lies in the null space */
            amount -= vs_dot(direction, at->normal, k) / (member->free * member->share[i]);
        for (size_t j = 0; j < k; j++)
            at->own[j] += amount * direction[j];
        if (member->null.shift)
            vs_add_noise(member->null.lean, i, amount, at->noise);
    }
}

static void draw_noise(const vs_member *member, size_t k0, double error_sd, vs_random *random,
                       double *noise)
{
    for (size_t i = 0; i < k0; i++) {
        if (member->null.shift) {
            noise[i] += member->null.shift[i];
            vs_add_noise(member->null.root, i, vs_random_normal(random), noise);
        } else {
            noise[i] = error_sd * vs_random_normal(random);
        }
    }
}

static void draw_one(const drawer *self, const vs_member *member, size_t draw, workspace *at)
{
    const vs_units *units = self->units;
    vs_random random = vs_random_stream(self->seed, VS_FIRST_DRAW_STREAM + draw);
    const double t = vs_shrinkage_at(&at->fitter.shrinkage, vs_random_uniform(&random));
    const double shape = member->degrees / 2;
    const double sigma =
        sqrt((member->q + t * member->gain) / 2 / exp(vs_random_log_gamma(&random, shape)));
    const double error_sd = sigma * vs_response_length(units);
    memset(at->noise, 0, units->null_factor.rows * sizeof *at->noise);
    draw_slopes(member, t, sigma, &random, at);
    for (size_t j = 0; j < member->basis.rows; j++)
        at->slopes[member->columns[j]] = at->own[j];
    draw_noise(member, units->null_factor.rows, error_sd, &random, at->noise);
    vs_centred_coefficients(units, at->slopes, at->noise, at->coefficients);
    at->coefficients[0] = vs_intercept(units, at->coefficients);
    for (size_t j = 0; j < member->basis.rows; j++)
        at->slopes[member->columns[j]] = 0;
    self->draws.dispersion[draw] = member->null.shift ? member->null.alpha : error_sd * error_sd;
    for (size_t j = 0; j < vs_coefficient_count(units); j++)
        *vs_at(self->draws.coefficients, draw, j) = at->coefficients[j];
}

static vs_status start_workspace(const drawer *self, workspace *at)
{
    const size_t columns = self->units->candidates;
    *at = (workspace){.fitter = vs_new_fitter(self->job, self->problem),
                      .slopes = VS_NEW(self->job, double, columns),
                      .own = VS_NEW(self->job, double, columns),
                      .normal = VS_NEW(self->job, double, columns),
                      .noise = VS_NEW(self->job, double, self->units->null_factor.rows),
                      .coefficients = VS_NEW(self->job, double, vs_coefficient_count(self->units))};
    return vs_job_status(self->job);
}

static vs_status draw_some(void *data, size_t task, size_t worker)
{
    const drawer *self = data;
    workspace *at = &self->workspaces[worker];
    if (!at->coefficients)
        VS_TRY(start_workspace(self, at));
    const size_t first = task * DRAWS_PER_TASK;
    const size_t end = vs_least(first + DRAWS_PER_TASK, self->draws.coefficients.rows);
    vs_member member = {0};
    for (size_t i = first; i < end; i++) {
        const size_t model = self->draws.model[self->order[i]];
        if (i == first || model != self->draws.model[self->order[i - 1]])
            VS_TRY(vs_fit_passing_member(&at->fitter, self->sample.models[model], &member));
        draw_one(self, &member, self->order[i], at);
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

vs_status vs_draw_posterior(vs_job *job, const vs_problem *problem, const vs_units *units,
                            vs_model_set sample, uint64_t seed, vs_draws draws)
{
    drawer self = {job,  problem, units, sample,
                   seed, draws,   NULL,  VS_NEW(job, workspace, job->threads)};
    VS_TRY(choose_models(&self));
    const size_t tasks = (draws.coefficients.rows + DRAWS_PER_TASK - 1) / DRAWS_PER_TASK;
    return vs_parallel(job, tasks, draw_some, &self);
}
