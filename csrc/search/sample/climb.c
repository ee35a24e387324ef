#include "search/sample/climb.h"

#include <math.h>
#include <stdlib.h>

/* Less than this is rounding, which could lead in a circle. */
static const double LEAST_GAIN = 1e-3;

/* A term stays in a scattered model if its F statistic is above this. */
static const double LEAST_F = 6;

enum { MOST_PAIRS = 16 };

static vs_status best_flip(vs_walker *walker, size_t *best, double *gain)
{
    VS_TRY(vs_walker_look(walker));
    const vs_model *model = &walker->state.model;
    const double *log_prior = walker->space->log_prior + model->size;
    double highest = -INFINITY;
    for (size_t term = 0; term < walker->space->terms; term++) {
        const double height =
            walker->log_weight[term] + log_prior[walker->state.present[term] ? -1 : 1];
        if (height > highest) {
            highest = height;
            *best = term;
        }
    }
    *gain = highest - vs_log_posterior(walker->space, model);
    return vs_poll(walker->space->job);
}

vs_status vs_climb(vs_walker *walker)
{
    for (size_t left = 4 * walker->space->sizes; left > 0; left--) {
        size_t term = 0;
        double gain = 0;
        VS_TRY(best_flip(walker, &term, &gain));
        if (!(gain > LEAST_GAIN) || vs_now() > walker->space->deadline)
            break;
        VS_TRY(vs_walker_step(walker, term));
    }
    return VS_OK;
}

/* Backward elimination needs only the sweep, which spares building tables of Bayes factors for
 * sizes that no chain will visit. */
static vs_status eliminate(vs_walker *walker)
{
    const vs_problem *problem = walker->space->problem;
    const vs_state *state = &walker->state;
    for (;;) {
        VS_TRY(vs_walker_prepare(walker));
        const double degrees = (double)(problem->n - problem->k0 - walker->sweep.count);
        double least = LEAST_F * walker->sweep.q / degrees;
        size_t weakest = VS_NO_TERM;
        for (size_t i = 0; walker->swept && i < state->model.size; i++) {
            const size_t term = state->model.terms[i];
            const double loss =
                vs_sweep_flipped(&walker->sweep, term, true, 1e-6).q - walker->sweep.q;
            if (walker->toll[term] > -INFINITY &&
                loss < least * (double)vs_term_width(problem, term)) {
                least = loss / (double)vs_term_width(problem, term);
                weakest = term;
            }
        }
        if (weakest == VS_NO_TERM)
            return VS_OK;
        VS_TRY(vs_walker_flip(walker, weakest));
        VS_TRY(vs_poll(walker->space->job));
    }
}

static bool adds_full_rank(vs_walker *walker, size_t term)
{
    const vs_fit_summary fit = vs_sweep_flipped(&walker->sweep, term, false, 1e-6);
    const size_t width = vs_term_width(walker->space->problem, term);
    return !isnan(fit.q) && fit.rank == walker->sweep.count + width;
}

static bool may_enter(vs_walker *walker, size_t term)
{
    const vs_problem *problem = walker->space->problem;
    const vs_state *state = &walker->state;
    return !state->present[term] && walker->toll[term] > -INFINITY &&
           walker->space->log_prior[state->model.size + 1] > -INFINITY &&
           state->columns + vs_term_width(problem, term) <= problem->max_columns &&
           (!walker->swept || adds_full_rank(walker, term));
}

vs_status vs_scatter(vs_walker *walker, vs_random *random, size_t count)
{
    const vs_space *space = walker->space;
    size_t *order = VS_NEW(space->job, size_t, space->terms);
    VS_TRY(vs_job_status(space->job));
    for (size_t i = 0; i < space->terms; i++) {
        const size_t place = vs_random_below(random, i + 1);
        order[i] = order[place];
        order[place] = i;
    }
    /* Under heredity, a term passed over may be allowed the second time. */
    VS_TRY(vs_walker_prepare(walker));
    for (size_t i = 0; i < 2 * space->terms && count > 0 && vs_now() < space->deadline; i++)
        if (may_enter(walker, order[i % space->terms])) {
            const size_t *next = order + i % space->terms;
            VS_TRY(
                vs_walker_expect(walker, next, vs_least(count, space->terms - i % space->terms)));
            VS_TRY(vs_walker_flip(walker, *next));
            VS_TRY(vs_walker_prepare(walker));
            VS_TRY(vs_poll(space->job));
            count--;
        }
    vs_free(space->job, order);
    VS_TRY(eliminate(walker));
    return vs_score_state(&walker->scorer, &walker->state);
}

typedef struct {
    double log_weight;
    size_t term;
} entrant;

static int heavier_first(const void *a, const void *b)
{
    const entrant *left = a, *right = b;
    if (left->log_weight != right->log_weight)
        return left->log_weight > right->log_weight ? -1 : 1;
    return left->term < right->term ? -1 : 1;
}

static vs_status expect_entrants(vs_walker *walker, const entrant *entrants, size_t count)
{
    size_t terms[VS_GRAM_BATCH] = {0};
    count = vs_least(count, VS_GRAM_BATCH);
    for (size_t i = 0; i < count; i++)
        terms[i] = entrants[i].term;
    return vs_walker_expect(walker, terms, count);
}

/* Makes the best pair of flips that starts with an entrant, if it helps. The walker has looked. */
static vs_status take_best_pair(vs_walker *walker, entrant *entrants, size_t tries, bool *helped)
{
    const vs_space *space = walker->space;
    vs_model *model = &walker->state.model;
    size_t count = 0, pair[2] = {0};
    for (size_t term = 0; term < space->terms; term++)
        if (!walker->state.present[term] && vs_walker_gain(walker, term) > -INFINITY)
            entrants[count++] = (entrant){walker->log_weight[term], term};
    if (count > tries)
        qsort(entrants, count, sizeof *entrants, heavier_first);
    const double log_weight = model->log_weight;
    double height = vs_log_posterior(space, model) + LEAST_GAIN, best_log_weight = 0;
    *helped = false;
    for (size_t i = 0; i < vs_least(count, tries) && vs_now() < space->deadline; i++) {
        size_t second = 0;
        double gain = 0;
        VS_TRY(expect_entrants(walker, entrants + i, vs_least(count, tries) - i));
        VS_TRY(vs_walker_change(walker, (vs_change){&entrants[i].term, 1}, entrants[i].log_weight));
        VS_TRY(best_flip(walker, &second, &gain));
        if (vs_log_posterior(space, model) + gain > height && second != entrants[i].term) {
            height = vs_log_posterior(space, model) + gain;
            best_log_weight = walker->log_weight[second];
            pair[0] = entrants[i].term;
            pair[1] = second;
            *helped = true;
        }
        VS_TRY(vs_walker_change(walker, (vs_change){&entrants[i].term, 1}, log_weight));
    }
    return *helped ? vs_walker_change(walker, (vs_change){pair, 2}, best_log_weight) : VS_OK;
}

vs_status vs_climb_by_pairs(vs_walker *walker, size_t tries)
{
    entrant *entrants = VS_NEW(walker->space->job, entrant, walker->space->terms);
    VS_TRY(vs_job_status(walker->space->job));
    VS_TRY(vs_climb(walker));
    bool helped = tries > 0;
    for (size_t pairs = 0; helped && pairs < MOST_PAIRS; pairs++) {
        VS_TRY(take_best_pair(walker, entrants, tries, &helped));
        VS_TRY(vs_climb(walker));
    }
    vs_free(walker->space->job, entrants);
    return VS_OK;
}
