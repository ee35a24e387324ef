#include "posterior/models.h"

#include <math.h>

#include "family/family.h"
#include "model/dilution.h"

/* The places in a ranked set of the models of one size. */
typedef struct {
    size_t first;
    size_t next; /* to be taken */
    size_t end;
} size_range;

static double log_mass_of_next(const vs_candidates *from, const size_range *ranges, size_t size)
{
    if (ranges[size].next == ranges[size].end)
        return -INFINITY;
    return from->log_prior[size] + from->best.weights[ranges[size].next];
}

static size_t size_with_most_probable(const vs_candidates *from, const size_range *ranges)
{
    size_t chosen = 0;
    for (size_t size = 1; size < from->sizes; size++)
        if (log_mass_of_next(from, ranges, size) > log_mass_of_next(from, ranges, chosen))
            chosen = size;
    return chosen;
}

vs_status vs_top_models(vs_job *job, const vs_candidates *candidates, size_t count,
                        vs_model_set *top, bool *ran_out)
{
    const vs_model_set *best = &candidates->best;
    size_range *ranges = VS_NEW(job, size_range, candidates->sizes);
    VS_TRY(vs_job_status(job));
    double log_missed = -INFINITY; /* a bound on the mass of any model that the search missed */
    size_t place = 0;
    for (size_t size = 0; size < candidates->sizes; size++) {
        const size_t first = place;
        while (place < best->count && best->models[place].size == size)
            place++;
        ranges[size] = (size_range){first, first, place};
        if (candidates->log_cutoff)
            log_missed =
                fmax(log_missed, candidates->log_prior[size] + candidates->log_cutoff[size]);
    }

    *ran_out = false;
    while (top->count < count && !*ran_out) {
        const size_t size = size_with_most_probable(candidates, ranges);
        const double log_mass = log_mass_of_next(candidates, ranges, size);
        if (!(log_mass > (top->count > 0 ? log_missed : -INFINITY)))
            break;
        size_range *range = &ranges[size];
        VS_TRY(vs_set_add(job, top, best->models[range->next], log_mass));
        range->next++;
        *ran_out = range->next - range->first == candidates->keep && top->count < count;
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_score_models(vs_job *job, const vs_problem *problem, const vs_model_set *set,
                          vs_model_score *scores)
{
    vs_model_fit fit = {.job = job, .problem = problem};
    bool *present = VS_NEW(job, bool, problem->terms);
    VS_TRY(vs_job_status(job));
    void *scratch = NULL;
    VS_TRY(problem->family->start(job, problem, NULL, &scratch));
    for (size_t i = 0; i < set->count; i++) {
        const vs_model model = set->models[i];
        VS_TRY(vs_fit_model(&fit, model.terms, model.size));
        VS_TRY(problem->family->log_bf(scratch, &model, 1, &scores[i].log_bf));
        double cost = vs_model_cost(problem, model.terms, model.size, present);
        if (vs_is_diluted(problem))
            cost -= problem->dilution * vs_log_determinant(&fit);
        scores[i].q = fit.q;
        if (problem->family->deviance)
            VS_TRY(problem->family->deviance(scratch, model, &scores[i].deviance));
        scores[i].log_prior = problem->log_prior[model.size] - cost;
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
