#include "search/sample/glance.h"

#include <math.h>

/* With fewer terms than twice this, scoring them all costs little more. */
enum { SCORED_ENTRANTS = 32 };

/* Lists the outside terms of most promise, best first, and returns their number. */
static size_t shortlist(const vs_walker *walker, double *promise, size_t *terms)
{
    size_t count = 0;
    for (size_t term = 0; term < walker->space->terms; term++) {
        promise[term] += walker->flip_prior[term];
        if (walker->state.present[term] || !(promise[term] > -INFINITY))
            continue;
        size_t place = count;
        for (; place > 0 && promise[terms[place - 1]] < promise[term]; place--)
            terms[place] = terms[place - 1];
        terms[place] = term;
        count = vs_least(count + 1, SCORED_ENTRANTS);
    }
    return count;
}

static vs_status score_flips(vs_walker *walker, const size_t *terms, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (walker->flip_prior[terms[i]] == -INFINITY)
            continue;
        const vs_change flip = {&terms[i], 1};
        VS_TRY(vs_score_changes(&walker->scorer, &walker->state, 1, &flip,
                                &walker->log_weight[terms[i]]));
    }
    walker->scored += (double)count;
    return VS_OK;
}

vs_status vs_walker_glance(vs_walker *walker)
{
    const vs_space *space = walker->space;
    const vs_family *family = space->problem->family;
    if (!family->screen || space->terms < 2 * (size_t)SCORED_ENTRANTS)
        return vs_walker_look(walker);

    const vs_model model = walker->state.model;
    size_t entrants[SCORED_ENTRANTS + 1];
    vs_walker_update_priors(walker);
    VS_TRY(family->screen(walker->scorer.scratch, model, walker->log_weight));
    const size_t count = shortlist(walker, walker->log_weight, entrants);
    for (size_t term = 0; term < space->stride; term++)
        walker->log_weight[term] = -INFINITY;
    VS_TRY(score_flips(walker, entrants, count));
    return score_flips(walker, model.terms, model.size);
}
