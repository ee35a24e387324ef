#include "search/exact/search.h"

#include "math/special.h"
#include "search/exact/run.h"

typedef struct {
    const vs_plan *plan;
    vs_exact_result *result;
    vs_tally *tallies; /* by worker */
    vs_totals *slots;
} collector;

static vs_status start_task(void *data, size_t worker, size_t slot, size_t task)
{
    (void)task;
    const collector *self = data;
    const vs_totals *shape = &self->result->totals;
    vs_tally *tally = &self->tallies[worker];
    if (!tally->pass.job) {
        *tally = (vs_tally){.pass = vs_plan_pass(self->plan, worker)};
        VS_TRY(vs_best_start(self->plan->job, self->result->best.keep, shape->sizes, &tally->best));
    }
    tally->totals = &self->slots[slot];
    vs_totals_clear(tally->totals);
    return VS_OK;
}

static vs_status take_stub(void *data, size_t worker, const vs_tree *tree, const vs_node *stub)
{
    const collector *self = data;
    return self->plan->subtrees->tally(&self->tallies[worker], tree, stub);
}

static vs_status finish_task(void *data, size_t worker)
{
    return take_stub(data, worker, NULL, NULL);
}

static vs_status commit(void *data, size_t slot)
{
    const collector *self = data;
    vs_totals_add(&self->result->totals, &self->slots[slot]);
    return VS_OK;
}

static vs_status search_once(const vs_plan *plan, size_t keep, vs_exact_result *result)
{
    vs_job *job = plan->job;
    const size_t terms = plan->problem->terms, sizes = plan->problem->max_terms + 1;
    collector self = {plan, result, VS_NEW(job, vs_tally, job->threads),
                      VS_NEW(job, vs_totals, vs_slot_count(plan))};
    result->log_dropped = VS_NEW(job, double, sizes);
    VS_TRY(vs_totals_start(job, terms, sizes, &result->totals));
    for (size_t slot = 0; slot < vs_slot_count(plan); slot++)
        VS_TRY(vs_totals_start(job, terms, sizes, &self.slots[slot]));
    VS_TRY(vs_best_start(job, keep, sizes, &result->best));

    VS_TRY(vs_run_plan(plan, &(vs_sink){&self, start_task, take_stub, finish_task, commit},
                       result->log_dropped));
    if (self.tallies[0].pass.job)
        result->best = self.tallies[0].best;
    for (size_t worker = 1; worker < job->threads; worker++)
        VS_TRY(vs_best_add(&result->best, &self.tallies[worker].best));
    vs_best_finish(&result->best);
    return VS_OK;
}

static double error_bound_of(const vs_problem *problem, const vs_exact_result *result)
{
    const vs_totals *totals = &result->totals;
    double log_kept = -INFINITY;
    for (size_t size = 0; size < totals->sizes; size++)
        if (problem->log_prior[size] > -INFINITY)
            log_kept = vs_log_add(log_kept, problem->log_prior[size] + totals->log_scale[size] +
                                                log(totals->mass[size]));
    return vs_dropped_share(problem, result->log_dropped, log_kept);
}

vs_status vs_exact_search(vs_plan *plan, size_t keep, vs_exact_result *result)
{
    while (plan->affordable) {
        VS_TRY(search_once(plan, keep, result));
        const double error_bound = error_bound_of(plan->problem, result);
        if (!vs_must_tighten(plan, error_bound))
            break;
        VS_TRY(vs_tighten_plan(plan, error_bound));
    }
    return VS_OK;
}
