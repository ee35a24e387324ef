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

static vs_scan new_scan(const vs_space *space)
{
    vs_job *job = space->job;
    return (vs_scan){.subset = {.terms = VS_NEW(job, size_t, space->terms),
                                .place = VS_NEW(job, size_t, space->terms)},
                     .inside = VS_NEW(job, double, space->stride),
                     .flip_prior = VS_NEW(job, double, space->stride),
                     .exit_rate = VS_NEW(job, double, space->stride),
                     .log_boost = VS_NEW(job, double, space->stride)};
}

/* Sets what a scan holds of one term. */
static void show_term(const vs_walker *walker, vs_scan *scan, size_t term)
{
    const size_t place = scan->subset.place[term];
    scan->inside[place] = walker->state.present[term];
    scan->flip_prior[place] = walker->own_prior[term];
}

/* Completes a scan from its subset. */
static void fill_scan(const vs_walker *walker, vs_scan *scan)
{
    const size_t count = scan->subset.count;
    scan->stride = vs_padded(count > 0 ? count : 1);
    for (size_t place = 0; place < count; place++)
        show_term(walker, scan, scan->subset.terms[place]);
    for (size_t place = count; place < scan->stride; place++) {
        scan->inside[place] = 0;
        scan->flip_prior[place] = -INFINITY;
        scan->log_boost[place] = 0;
    }
}

static void update_term(vs_walker *walker, size_t term)
{
    walker->own_prior[term] = own_flip_prior(walker, term);
    show_term(walker, &walker->wide, term);
    if (vs_walker_is_narrowed(walker))
        show_term(walker, &walker->narrow, term);
}

static void start_scans(vs_walker *walker)
{
    vs_subset *all = &walker->wide.subset;
    all->count = walker->space->terms;
    for (size_t term = 0; term < all->count; term++) {
        walker->own_prior[term] = own_flip_prior(walker, term);
        all->terms[term] = term;
        all->place[term] = term;
        walker->narrow.subset.place[term] = VS_NO_TERM;
    }
    fill_scan(walker, &walker->wide);
    walker->scan = &walker->wide;
    walker->inside = walker->wide.inside;
    walker->flip_prior = walker->wide.flip_prior;
}

vs_status vs_walker_start(const vs_space *space, vs_walker *walker)
{
    vs_job *job = space->job;
    const size_t stride = space->stride;
    *walker = (vs_walker){.space = space,
                          .banned = VS_NEW(job, bool, stride),
                          .wide = new_scan(space),
                          .narrow = new_scan(space),
                          .held = VS_NEW(job, double *, space->sizes),
                          .own_prior = VS_NEW(job, double, stride),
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
    start_scans(walker);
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

static vs_status turn_to(vs_walker *walker, vs_scan *scan)
{
    const vs_space *space = walker->space;
    walker->scan = scan;
    walker->clocks_started = false;
    walker->has_looked = false;
    if (!space->neighbours)
        return VS_OK;
    const vs_subset *subset = vs_walker_is_narrowed(walker) ? &scan->subset : NULL;
    return space->neighbours->narrow(walker->scorer.scratch, subset);
}

vs_status vs_walker_narrow(vs_walker *walker)
{
    fill_scan(walker, &walker->narrow);
    walker->first_held = walker->space->sizes;
    walker->end_held = 0;
    return turn_to(walker, &walker->narrow);
}

vs_status vs_walker_widen(vs_walker *walker)
{
    return turn_to(walker, &walker->wide);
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
    update_term(walker, term);
    walker->flips++;
    return space->neighbours ? space->neighbours->flip(walker->scorer.scratch, term, adds) : VS_OK;
}

vs_status vs_walker_place(vs_walker *walker, vs_model model)
{
    const vs_model *old = &walker->state.model;
    walker->clocks_started = false;
    walker->has_looked = false;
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
    update_term(walker, term);
}

void vs_walker_update_priors(vs_walker *walker)
{
    vs_scan *scan = walker->scan;
    if (walker->space->has_parents)
        vs_lineage_flips(&walker->lineage, &scan->subset, walker->own_prior, scan->flip_prior);
}

static double term_costs_of(const vs_walker *walker)
{
    const vs_model *model = &walker->state.model;
    const double *cost = walker->space->problem->cost;
    double sum = 0;
    for (size_t i = 0; cost && i < model->size; i++)
        sum += cost[model->terms[i]];
    return sum;
}

static vs_neighbourhood neighbourhood_of(const vs_walker *walker)
{
    return (vs_neighbourhood){.model = walker->state.model,
                              .present = walker->state.present,
                              .flip_prior = walker->scan->flip_prior,
                              .term_costs = term_costs_of(walker)};
}

/* The log weight after a change, but for the Bayes factor. */
static double prior_after(vs_walker *walker, vs_change change)
{
    double log_mass = -term_costs_of(walker);
    for (size_t i = 0; i < change.count; i++)
        log_mass += walker->own_prior[change.terms[i]];
    if (walker->space->has_parents)
        log_mass += vs_lineage_log_mass_after(&walker->lineage, change.terms, change.count);
    return log_mass;
}

vs_status vs_walker_weigh(vs_walker *walker, vs_change change, double *log_weight)
{
    const vs_space *space = walker->space;
    const vs_neighbours *neighbours = space->neighbours;
    walker->scored++;
    *log_weight = -INFINITY;
    if (vs_size_after(&walker->state, change) >= space->sizes)
        return VS_OK;
    if (walker->has_looked && neighbours->log_bf_after && change.count <= VS_MOST_FLIPPED) {
        const double prior = prior_after(walker, change);
        if (prior == -INFINITY)
            return VS_OK;
        const vs_model flipped = {(size_t *)change.terms, change.count};
        VS_TRY(neighbours->log_bf_after(walker->scorer.scratch, walker->state.model, flipped,
                                        log_weight));
        *log_weight += prior;
        if (!isnan(*log_weight))
            return VS_OK;
    }
    return vs_score_changes(&walker->scorer, &walker->state, 1, &change, log_weight);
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

static vs_status score_flips(vs_walker *walker, const size_t *places, size_t count)
{
    vs_change changes[VS_MAX_LANES] = {0};
    double log_weight[VS_MAX_LANES];
    for (size_t i = 0; i < count; i++)
        changes[i] = (vs_change){&walker->scan->subset.terms[places[i]], 1};
    VS_TRY(vs_score_changes(&walker->scorer, &walker->state, count, changes, log_weight));
    for (size_t i = 0; i < count; i++)
        walker->log_weight[places[i]] = log_weight[i];
    return VS_OK;
}

/* Scores the neighbours whose log weight is NaN, a batch at a time. */
static vs_status score_the_rest(vs_walker *walker)
{
    const vs_scan *scan = walker->scan;
    size_t places[VS_MAX_LANES];
    size_t waiting = 0;
    for (size_t place = 0; place < scan->stride; place++) {
        if (scan->flip_prior[place] == -INFINITY)
            walker->log_weight[place] = -INFINITY;
        else if (isnan(walker->log_weight[place]))
            places[waiting++] = place;
        if (waiting == VS_MAX_LANES) {
            VS_TRY(score_flips(walker, places, waiting));
            waiting = 0;
        }
    }
    return waiting > 0 ? score_flips(walker, places, waiting) : VS_OK;
}

vs_status vs_walker_look(vs_walker *walker)
{
    const vs_space *space = walker->space;
    vs_walker_update_priors(walker);
    walker->scored += (double)walker->scan->subset.count;
    if (!space->neighbours) {
        for (size_t place = 0; place < walker->scan->stride; place++)
            walker->log_weight[place] = NAN;
        return score_the_rest(walker);
    }
    const vs_neighbourhood around = neighbourhood_of(walker);
    walker->has_looked = true;
    bool complete = false;
    VS_TRY(space->neighbours->look(walker->scorer.scratch, &around, walker->log_weight, &complete));
    return complete ? VS_OK : score_the_rest(walker);
}
