#include "posterior/tree_average.h"

#include <string.h>

#include "math/elementwise.h"
#include "model/least_squares.h"
#include "model/pseudo_inverse.h"
#include "search/exact/run.h"

/* A reference helps only where a term is nearly certain, and would swamp a rare term's sums. */
static const double NEARLY_CERTAIN = 0.9;

typedef struct {
    const vs_average_settings *settings;
    const vs_plan *plan;
    const double *reference;
    vs_averager *averagers; /* by worker */
    vs_moment_sums *slots;
    vs_moment_sums total;
} collector;

static vs_status find_reference(const vs_plan *plan, const vs_average_settings *settings,
                                double *reference)
{
    const vs_problem *problem = plan->problem;
    vs_model_fit fit = {.job = plan->job, .problem = problem};
    VS_TRY(vs_fit_model(&fit, settings->best.terms, settings->best.size));
    if (fit.singular) /* as a saturated model may be */
        return VS_OK;
    const vs_matrix inverse = vs_new_matrix(plan->job, fit.count, fit.rank);
    VS_TRY(vs_job_status(plan->job));
    VS_TRY(vs_pseudo_inverse(&fit, inverse));
    for (size_t i = 0; i < fit.rank; i++)
        for (size_t j = 0; j < fit.count; j++)
            reference[fit.columns[j]] += *vs_at(inverse, j, i) * *vs_at(fit.r, i, fit.count);
    vs_free(plan->job, inverse.data);

    for (size_t term = 0; term < problem->terms; term++)
        if (!(settings->inclusion[term] > NEARLY_CERTAIN))
            memset(reference + problem->first_column[term], 0,
                   vs_term_width(problem, term) * sizeof *reference);
    return VS_OK;
}

static vs_status start_sums(vs_job *job, size_t side, size_t draws, vs_moment_sums *sums)
{
    *sums = (vs_moment_sums){.cross = VS_NEW(job, double, side),
                             .picker = {.job = job, .draws = (double)draws},
                             .second =
                                 vs_packed(vs_alloc(job, side, side * sizeof(double)), side, side)};
    return vs_job_status(job);
}

static vs_status start_task(void *data, size_t worker, size_t slot, size_t task)
{
    const collector *self = data;
    vs_random random = vs_random_stream(self->settings->seed, VS_FIRST_PICKING_STREAM + task);
    vs_averager *averager = &self->averagers[worker];
    if (!averager->pass.job)
        *averager = (vs_averager){.pass = vs_plan_pass(self->plan, worker),
                                  .log_evidence = self->settings->log_evidence,
                                  .reference = self->reference};
    averager->sums = &self->slots[slot];
    self->slots[slot].picker.passed = vs_random_uniform(&random);
    return VS_OK;
}

static vs_status take_stub(void *data, size_t worker, const vs_tree *tree, const vs_node *stub)
{
    const collector *self = data;
    return self->plan->subtrees->average(&self->averagers[worker], tree, stub);
}

static vs_status finish_task(void *data, size_t worker)
{
    return take_stub(data, worker, NULL, NULL);
}

static void move_sums(double *to, double *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += from[i];
        from[i] = 0;
    }
}

static vs_status commit(void *data, size_t slot)
{
    collector *self = data;
    vs_moment_sums *total = &self->total;
    vs_moment_sums *part = &self->slots[slot];
    const size_t side = total->second.rows;
    move_sums(&total->mass, &part->mass, 1);
    move_sums(&total->t, &part->t, 1);
    move_sums(&total->t_squared, &part->t_squared, 1);
    move_sums(&total->variance, &part->variance, 1);
    move_sums(total->cross, part->cross, side);
    move_sums(total->second.data, part->second.data, side * side);
    VS_TRY(vs_set_add_all(self->plan->job, &total->picker.sample, &part->picker.sample));
    vs_set_clear(&part->picker.sample);
    return VS_OK;
}

static double pair_sum(vs_matrix second, size_t i, size_t j)
{
    return *vs_at(second, i, j) + (i == j ? 0 : *vs_at(second, j, i));
}

static void finish(const vs_moment_sums *sums, const double *r, vs_average *average)
{
    const size_t p = sums->second.rows - 1;
    double *shift = average->mean;
    for (size_t j = 0; j < p; j++)
        shift[j] = (pair_sum(sums->second, p, j) + sums->cross[j] - sums->t * r[j]) / sums->mass;
    for (size_t j = 0; j < p; j++)
        for (size_t i = 0; i < p; i++) {
            const double about_r = pair_sum(sums->second, i, j) -
                                   (r[i] * sums->cross[j] + r[j] * sums->cross[i]) +
                                   sums->t_squared * (r[i] * r[j]);
            *vs_at(average->covariance, i, j) = about_r / sums->mass - shift[i] * shift[j];
        }
    for (size_t j = 0; j < p; j++)
        average->mean[j] = r[j] + shift[j];
    average->variance = sums->variance / sums->mass;
    vs_set_scale_to(&average->sample, 1);
}

static vs_status average_once(vs_plan *plan, const vs_average_settings *settings,
                              double *log_dropped, vs_average *average)
{
    vs_job *job = plan->job;
    const vs_problem *problem = plan->problem;
    const size_t side = problem->z.columns;
    collector self = {.settings = settings,
                      .plan = plan,
                      .averagers = VS_NEW(job, vs_averager, job->threads),
                      .slots = VS_NEW(job, vs_moment_sums, vs_slot_count(plan))};
    double *reference = VS_NEW(job, double, side);
    VS_TRY(start_sums(job, side, settings->draws, &self.total));
    for (size_t slot = 0; slot < vs_slot_count(plan); slot++)
        VS_TRY(start_sums(job, side, settings->draws, &self.slots[slot]));
    VS_TRY(find_reference(plan, settings, reference));
    self.reference = reference;
    VS_TRY(vs_run_plan(plan, &(vs_sink){&self, start_task, take_stub, finish_task, commit},
                       log_dropped));
    if (self.total.picker.sample.count == 0) /* so few draws can all miss */
        VS_TRY(vs_picker_keep(&self.total.picker, settings->best.terms, settings->best.size, 1));
    average->sample = self.total.picker.sample;
    finish(&self.total, reference, average);
    return VS_OK;
}

vs_status vs_average_tree(vs_plan *plan, const vs_average_settings *settings, vs_average *average)
{
    const size_t sizes = plan->problem->max_terms + 1;
    const size_t p = vs_response_column(plan->problem);
    double *log_dropped = VS_NEW(plan->job, double, sizes);
    average->mean = VS_NEW(plan->job, double, p);
    average->covariance = vs_packed(VS_NEW(plan->job, double, p *p), p, p);
    VS_TRY(vs_job_status(plan->job));
    while (plan->affordable) {
        VS_TRY(average_once(plan, settings, log_dropped, average));
        const double error_bound =
            vs_error_bound(plan->problem->log_prior, log_dropped, sizes, settings->log_evidence);
        if (!vs_must_tighten(plan, error_bound))
            break;
        VS_TRY(vs_tighten_plan(plan, error_bound));
    }
    return VS_OK;
}
