#include "search/exact/search.h"

#include <math.h>

#include "search/exact/run.h"

typedef struct {
    const vs_plan *plan;
    size_t keep;
    vs_totals totals;
    vs_tally *tallies; /* by worker */
    vs_totals *slots;
} collector;

static vs_status start_task(void *data, size_t worker, size_t slot, size_t task)
{
    (void)task;
    const collector *self = data;
    vs_tally *tally = &self->tallies[worker];
    if (!tally->pass.job) {
        *tally = (vs_tally){.pass = vs_plan_pass(self->plan, worker)};
        VS_TRY(vs_best_start(self->plan->job, self->keep, self->totals.sizes, &tally->best));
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
    collector *self = data;
    vs_totals_add(&self->totals, &self->slots[slot]);
    return VS_OK;
}

/* A worker that had no task has no models. */
static vs_status gather_best(const collector *self, vs_model_set *ranked)
{
    vs_job *job = self->plan->job;
    vs_best *best = &self->tallies[0].best;
    if (!best->job)
        VS_TRY(vs_best_start(job, self->keep, self->totals.sizes, best));
    for (size_t worker = 1; worker < job->threads; worker++) {
        const vs_best *more = &self->tallies[worker].best;
        for (size_t size = 0; size < more->sizes; size++)
            VS_TRY(vs_best_offer_all(best, &more->heaps[size]));
    }
    return vs_best_finish(best, ranked);
}

static void set_cutoffs(const vs_plan *plan, size_t sizes, vs_finished_totals *totals)
{
    for (size_t size = 0; size < sizes; size++) {
        const double log_cutoff = plan->log_threshold - plan->problem->log_prior[size];
        totals->log_cutoff[size] = totals->log_dropped[size] > -INFINITY ? log_cutoff : -INFINITY;
    }
}

static vs_status search_once(const vs_plan *plan, size_t keep, vs_exact_result *result)
{
    vs_job *job = plan->job;
    const size_t terms = plan->problem->terms;
    const size_t sizes = plan->problem->max_terms + 1;
    collector self = {.plan = plan,
                      .keep = keep,
                      .tallies = VS_NEW(job, vs_tally, job->threads),
                      .slots = VS_NEW(job, vs_totals, vs_slot_count(plan))};
    result->totals.log_dropped = VS_NEW(job, double, sizes);
    result->totals.log_cutoff = VS_NEW(job, double, sizes);
    VS_TRY(vs_totals_start(job, terms, sizes, &self.totals));
    for (size_t slot = 0; slot < vs_slot_count(plan); slot++)
        VS_TRY(vs_totals_start(job, terms, sizes, &self.slots[slot]));

    const vs_sink sink = {&self, start_task, take_stub, finish_task, commit};
    VS_TRY(vs_run_plan(plan, &sink, result->totals.log_dropped));
    set_cutoffs(plan, sizes, &result->totals);
    VS_TRY(vs_totals_finish(job, &self.totals, &result->totals));
    return gather_best(&self, &result->best);
}

vs_status vs_exact_search(vs_plan *plan, size_t keep, vs_exact_result *result)
{
    const double *log_prior = plan->problem->log_prior;
    const size_t sizes = plan->problem->max_terms + 1;
    const vs_finished_totals *totals = &result->totals;
    while (plan->affordable) {
        VS_TRY(search_once(plan, keep, result));
        const double log_kept = vs_log_total_mass(log_prior, totals->log_mass, sizes);
        const double error_bound = vs_error_bound(log_prior, totals->log_dropped, sizes, log_kept);
        if (!vs_must_tighten(plan, error_bound))
            break;
        VS_TRY(vs_tighten_plan(plan, error_bound));
    }
    return VS_OK;
}
