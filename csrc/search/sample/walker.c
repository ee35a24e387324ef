#include "search/sample/walker.h"

#include <math.h>

/* What the term's own cost, and any ban, add to a flip. */
static double own_flip_prior(const vs_walker *walker, size_t term)
{
    const double cost = vs_term_cost(walker->space->problem, term);
    if (walker->state.present[term])
        return cost;
    return walker->banned[term] || !walker->space->can_enter[term] ? -INFINITY : -cost;
}

vs_status vs_walker_start(const vs_space *space, vs_walker *walker)
{
    vs_job *job = space->job;
    const size_t stride = space->stride;
    *walker = (vs_walker){.space = space,
                          .banned = VS_NEW(job, bool, stride),
                          .inside = VS_NEW(job, double, stride),
                          .flip_prior = VS_NEW(job, double, stride),
                          .log_weight = VS_NEW(job, double, stride),
                          .chance = VS_NEW(job, double, stride),
                          .rates = VS_NEW(job, double, stride),
                          .former_log_weight = VS_NEW(job, double, stride),
                          .former_chance = VS_NEW(job, double, stride),
                          .former_rates = VS_NEW(job, double, stride)};
    if (space->costs.fetch > 0)
        walker->clocks = VS_NEW(job, double, stride);
    VS_TRY(vs_state_start(space, &walker->state));
    if (space->has_parents)
        VS_TRY(vs_lineage_start(job, space->problem, walker->state.present, &walker->lineage));
    for (size_t term = 0; term < stride; term++)
        walker->flip_prior[term] = term < space->terms ? own_flip_prior(walker, term) : -INFINITY;
    return vs_scorer_start(space, &walker->scorer);
}

void vs_walker_finish(vs_walker *walker)
{
    const vs_family *family = walker->space->problem->family;
    if (family->finish)
        family->finish(walker->scorer.scratch);
}

vs_status vs_walker_expect(vs_walker *walker, const size_t *terms, size_t count)
{
    if (!vs_walker_lacks(walker, terms[0]))
        return VS_OK;
    return walker->space->neighbours->fetch(walker->scorer.scratch, terms, count);
}

vs_status vs_walker_flip(vs_walker *walker, size_t term)
{
    const vs_space *space = walker->space;
    if (space->has_parents)
        vs_lineage_before_flip(&walker->lineage, term);
    vs_state_flip(space, &walker->state, term);
    if (space->has_parents)
        vs_lineage_after_flip(&walker->lineage, term);

    const bool adds = walker->state.present[term];
    walker->inside[term] = adds;
    walker->flip_prior[term] = own_flip_prior(walker, term);
    walker->flips++;
    return space->neighbours ? space->neighbours->flip(walker->scorer.scratch, term, adds) : VS_OK;
}

vs_status vs_walker_place(vs_walker *walker, vs_model model)
{
    const vs_model *old = &walker->state.model;
    walker->clocks_started = false;
    if (walker->space->neighbours)
        walker->space->neighbours->forget(walker->scorer.scratch);
    while (old->size > 0)
        VS_TRY(vs_walker_flip(walker, old->terms[old->size - 1]));
    for (size_t i = 0; i < model.size; i++)
        VS_TRY(vs_walker_flip(walker, model.terms[i]));
    return vs_score_state(&walker->scorer, &walker->state);
}

vs_status vs_walker_change(vs_walker *walker, vs_change change, double log_weight)
{
    /* Drops go first, so that no model on the way is larger than the last. */
    bool *dropped = walker->scorer.flags;
    for (size_t i = 0; i < change.count; i++)
        if (walker->state.present[change.terms[i]]) {
            dropped[change.terms[i]] = true;
            VS_TRY(vs_walker_flip(walker, change.terms[i]));
        }
    for (size_t i = 0; i < change.count; i++) {
        if (!dropped[change.terms[i]])
            VS_TRY(vs_walker_flip(walker, change.terms[i]));
        dropped[change.terms[i]] = false;
    }
    walker->state.log_weight = log_weight;
    return VS_OK;
}

void vs_walker_ban(vs_walker *walker, size_t term, bool banned)
{
    walker->banned[term] = banned;
    walker->flip_prior[term] = own_flip_prior(walker, term);
}

void vs_walker_update_priors(vs_walker *walker)
{
    if (!walker->space->has_parents)
        return;
    vs_lineage_flips(&walker->lineage, walker->flip_prior);
    for (size_t term = 0; term < walker->space->terms; term++)
        if (walker->flip_prior[term] > -INFINITY)
            walker->flip_prior[term] += own_flip_prior(walker, term);
}

static vs_neighbourhood neighbourhood_of(const vs_walker *walker)
{
    const vs_model *model = &walker->state.model;
    vs_neighbourhood around = {
        .model = *model, .present = walker->state.present, .flip_prior = walker->flip_prior};
    const double *cost = walker->space->problem->cost;
    for (size_t i = 0; cost && i < model->size; i++)
        around.term_costs += cost[model->terms[i]];
    return around;
}

vs_status vs_walker_f_statistic(vs_walker *walker, size_t term, double *f)
{
    const vs_neighbours *neighbours = walker->space->neighbours;
    *f = NAN;
    if (!neighbours)
        return VS_OK;
    const vs_neighbourhood around = neighbourhood_of(walker);
    return neighbours->f_statistic(walker->scorer.scratch, &around, term, f);
}

static vs_status score_flips(vs_walker *walker, const size_t *terms, size_t count)
{
    vs_change changes[VS_MAX_LANES] = {0};
    double log_weight[VS_MAX_LANES];
    for (size_t i = 0; i < count; i++)
        changes[i] = (vs_change){&terms[i], 1};
    VS_TRY(vs_score_changes(&walker->scorer, &walker->state, count, changes, log_weight));
    for (size_t i = 0; i < count; i++)
        walker->log_weight[terms[i]] = log_weight[i];
    return VS_OK;
}

/* Scores the neighbours whose log weight is NaN, a batch at a time. */
static vs_status score_the_rest(vs_walker *walker)
{
    size_t terms[VS_MAX_LANES];
    size_t waiting = 0;
    for (size_t term = 0; term < walker->space->stride; term++) {
        if (walker->flip_prior[term] == -INFINITY)
            walker->log_weight[term] = -INFINITY;
        else if (isnan(walker->log_weight[term]))
            terms[waiting++] = term;
        if (waiting == VS_MAX_LANES) {
            VS_TRY(score_flips(walker, terms, waiting));
            waiting = 0;
        }
    }
    return waiting > 0 ? score_flips(walker, terms, waiting) : VS_OK;
}

vs_status vs_walker_look(vs_walker *walker)
{
    const vs_space *space = walker->space;
    vs_walker_update_priors(walker);
    walker->scored += (double)space->terms;
    if (!space->neighbours) {
        for (size_t term = 0; term < space->stride; term++)
            walker->log_weight[term] = NAN;
        return score_the_rest(walker);
    }
    const vs_neighbourhood around = neighbourhood_of(walker);
    bool complete = false;
    VS_TRY(space->neighbours->look(walker->scorer.scratch, &around, walker->log_weight, &complete));
    return complete ? VS_OK : score_the_rest(walker);
}
