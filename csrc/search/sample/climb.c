#include "search/sample/climb.h"

#include <math.h>
#include <stdlib.h>

#include "search/sample/glance.h"

/* Less than this is rounding, which could lead in a circle. */
static const double LEAST_GAIN = 1e-3;

/* A term stays in a scattered model if its F statistic is above this. */
static const double LEAST_F = 6;

enum { MOST_PAIRS = 16 };

static vs_status best_flip(vs_walker *walker, size_t *best, double *gain)
{
    VS_TRY(vs_walker_glance(walker));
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
    *gain = highest - vs_walker_log_posterior(walker);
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

/* The term that may leave and explains least, if that is next to nothing. */
static vs_status find_weakest(vs_walker *walker, size_t *weakest)
{
    const vs_model *model = &walker->state.model;
    double least = LEAST_F;
    *weakest = VS_NO_TERM;
    vs_walker_update_priors(walker);
    for (size_t i = 0; i < model->size; i++) {
        double f = 0;
        VS_TRY(vs_walker_f_statistic(walker, model->terms[i], &f));
        if (isnan(f))
            break;
        if (f < least && walker->flip_prior[model->terms[i]] > -INFINITY) {
            least = f;
            *weakest = model->terms[i];
        }
    }
    return vs_poll(walker->space->job);
}

/* Backward elimination needs no Bayes factors, which spares building their tables for sizes that no
 * chain will visit. */
static vs_status eliminate(vs_walker *walker)
{
    for (;;) {
        size_t weakest = VS_NO_TERM;
        VS_TRY(find_weakest(walker, &weakest));
        if (weakest == VS_NO_TERM)
            return VS_OK;
        VS_TRY(vs_walker_flip(walker, weakest));
    }
}

static bool has_room_for(const vs_walker *walker, size_t term)
{
    const vs_problem *problem = walker->space->problem;
    const vs_state *state = &walker->state;
    return !state->present[term] && walker->flip_prior[term] > -INFINITY &&
           walker->space->log_prior[state->model.size + 1] > -INFINITY &&
           state->columns + vs_term_width(problem, term) <= problem->max_columns;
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
    vs_walker_update_priors(walker);
    for (size_t i = 0; i < 2 * space->terms && count > 0 && vs_now() < space->deadline; i++) {
        const size_t place = i % space->terms;
        if (!has_room_for(walker, order[place]))
            continue;
        double f = 0;
        VS_TRY(vs_walker_f_statistic(walker, order[place], &f));
        if (f == -INFINITY)
            continue;
        VS_TRY(vs_walker_expect(walker, order + place, vs_least(count, space->terms - place)));
        VS_TRY(vs_walker_flip(walker, order[place]));
        vs_walker_update_priors(walker);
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
    const entrant *left = a;
    const entrant *right = b;
    if (left->log_weight != right->log_weight)
        return left->log_weight > right->log_weight ? -1 : 1;
    return left->term < right->term ? -1 : 1;
}

static vs_status expect_entrants(vs_walker *walker, const entrant *entrants, size_t count)
{
    size_t terms[VS_FETCHED_TERMS] = {0};
    count = vs_least(count, VS_FETCHED_TERMS);
    for (size_t i = 0; i < count; i++)
        terms[i] = entrants[i].term;
    return vs_walker_expect(walker, terms, count);
}

/* Makes the best pair of flips that starts with an entrant, if it helps. The walker has looked. */
static vs_status take_best_pair(vs_walker *walker, entrant *entrants, size_t tries, bool *helped)
{
    const vs_space *space = walker->space;
    size_t count = 0;
    size_t pair[2] = {0};
    for (size_t term = 0; term < space->terms; term++)
        if (!walker->state.present[term] && vs_walker_gain(walker, term) > -INFINITY)
            entrants[count++] = (entrant){walker->log_weight[term], term};
    if (count > tries)
        qsort(entrants, count, sizeof *entrants, heavier_first);
    const double log_weight = walker->state.log_weight;
    double height = vs_walker_log_posterior(walker) + LEAST_GAIN;
    double best_log_weight = 0;
    *helped = false;
    for (size_t i = 0; i < vs_least(count, tries) && vs_now() < space->deadline; i++) {
        size_t second = 0;
        double gain = 0;
        VS_TRY(expect_entrants(walker, entrants + i, vs_least(count, tries) - i));
        VS_TRY(vs_walker_change(walker, (vs_change){&entrants[i].term, 1}, entrants[i].log_weight));
        VS_TRY(best_flip(walker, &second, &gain));
        if (vs_walker_log_posterior(walker) + gain > height && second != entrants[i].term) {
            height = vs_walker_log_posterior(walker) + gain;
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
