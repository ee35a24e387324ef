#include "search/sample/swaps.h"

#include "search/sample/flip_draw.h"

/* The weakest of this many terms leaves, and its successor is drawn by its weight to this power.
 * With 7 effects among 500 columns of 30 rows, that finds them ten times as fast as Gibbs swaps. */
enum { CONTENDERS = 3 };
static const double POWER = 2.5;

/* The newest term stays, and so does one that others need. Without F statistics, any is weakest. */
static vs_status choose_leaver(vs_walker *walker, vs_random *random, size_t newest, size_t *leaver)
{
    const vs_model *model = &walker->state.model;
    double least = INFINITY;
    vs_walker_update_priors(walker);
    for (size_t i = 0; i < CONTENDERS; i++) {
        const size_t term = model->terms[vs_random_below(random, model->size)];
        if (term == newest || walker->flip_prior[term] == -INFINITY)
            continue;
        double f = 0;
        VS_TRY(vs_walker_f_statistic(walker, term, &f));
        if (!(f >= least)) {
            least = f;
            *leaver = term;
        }
    }
    return VS_OK;
}

vs_status vs_search_by_swaps(vs_walker *walker, vs_random *random, size_t size, size_t steps)
{
    const vs_space *space = walker->space;
    const vs_state *state = &walker->state;
    vs_flip_law law;
    VS_TRY(vs_flip_law_start(space, (vs_model){0}, POWER, &law));
    vs_model heaviest = {0};
    double heaviest_weight = -INFINITY;
    size_t newest = VS_NO_TERM;
    for (; steps > 0 && vs_now() < space->deadline; steps--) {
        size_t leaver = VS_NO_TERM;
        const bool is_full = state->model.size >= size || newest == VS_NO_TERM;
        if (is_full && state->model.size > 0) {
            VS_TRY(choose_leaver(walker, random, newest, &leaver));
            if (leaver == VS_NO_TERM)
                continue;
            VS_TRY(vs_walker_flip(walker, leaver));
        }
        VS_TRY(vs_walker_look(walker));
        if (leaver != VS_NO_TERM)
            walker->log_weight[leaver] = -INFINITY;
        newest = VS_DISPATCH(space->job->isa, vs_draw_flip)(walker, &law, true, random).term;
        VS_TRY(vs_poll(space->job));
        if (newest == VS_NO_TERM)
            continue;
        VS_TRY(vs_walker_step(walker, newest));
        if (state->log_weight > heaviest_weight) {
            heaviest_weight = state->log_weight;
            VS_TRY(vs_model_copy(space->job, state->model, &heaviest));
        }
    }
    VS_TRY(vs_walker_place(walker, heaviest));
    vs_free(space->job, heaviest.terms);
    vs_flip_law_finish(space, &law);
    return VS_OK;
}
