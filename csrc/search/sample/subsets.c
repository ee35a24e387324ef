#include "search/sample/subsets.h"

#include <math.h>

vs_status vs_set_subset_law(const vs_space *space, const double *chance, vs_subset_law *law)
{
    if (!law->log_boost) {
        law->log_boost = VS_NEW(space->job, double, space->terms);
        law->hazard = VS_NEW(space->job, double, space->terms);
        law->sure.terms = VS_NEW(space->job, size_t, space->terms);
        VS_TRY(vs_job_status(space->job));
    }
    double hazard = 0;
    law->sure.size = 0;
    for (size_t term = 0; term < space->terms; term++) {
        if (chance[term] < 1)
            hazard -= log1p(-chance[term]);
        else
            law->sure.terms[law->sure.size++] = term;
        law->log_boost[term] = -log(chance[term]);
        law->hazard[term] = hazard;
    }
    return VS_OK;
}

static void include(const vs_subset_law *law, size_t term, vs_scan *scan)
{
    vs_subset *subset = &scan->subset;
    if (subset->place[term] != VS_NO_TERM)
        return;
    subset->place[term] = subset->count;
    subset->terms[subset->count] = term;
    scan->log_boost[subset->count++] = law->log_boost[term];
}

/* The first term whose running sum passes `point`. There must be one. */
static size_t term_at(const double *hazard, size_t terms, double point)
{
    size_t first = 0;
    while (terms > 1) {
        const size_t half = terms / 2;
        first += hazard[first + half - 1] <= point ? half : 0;
        terms -= half;
    }
    return first;
}

/* A term is drawn if a Poisson process has a point in its stretch of the hazard. That takes time in
 * proportion to the subset, and not to all the terms. */
vs_status vs_narrow_at_random(const vs_subset_law *law, vs_walker *walker, vs_random *random)
{
    vs_scan *scan = &walker->narrow;
    vs_subset *subset = &scan->subset;
    while (subset->count > 0)
        subset->place[subset->terms[--subset->count]] = VS_NO_TERM;
    for (size_t i = 0; i < law->sure.size; i++)
        include(law, law->sure.terms[i], scan);
    for (size_t i = 0; i < walker->state.model.size; i++)
        include(law, walker->state.model.terms[i], scan);

    const size_t terms = walker->space->terms;
    double point = -log(vs_random_uniform(random));
    while (point < law->hazard[terms - 1]) {
        const size_t term = term_at(law->hazard, terms, point);
        include(law, term, scan);
        point = law->hazard[term] - log(vs_random_uniform(random));
    }
    return vs_walker_narrow(walker);
}
