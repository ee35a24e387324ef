/* Rough nanoseconds for work among models of a given size, which may be far from the usual one.
 * Budgets rest on these and never on the clock, so that a seed fixes a run. */
#ifndef VS_SEARCH_SAMPLE_COSTS_H
#define VS_SEARCH_SAMPLE_COSTS_H

#include "search/sample/space.h"

/* The size of the model that a family's own figure is for. */
#define VS_TYPICAL_SIZE 8.0

/* Without neighbours each model is fitted on its own, at a cost that grows as its size squared. */
static inline double vs_look_cost(const vs_space *space, size_t size)
{
    const double ratio = space->neighbours ? 1 : fmax((double)size / VS_TYPICAL_SIZE, 1);
    return space->costs.look * ratio * ratio;
}

/* To drop a term, look, and add another. */
static inline double vs_swap_cost(const vs_space *space, size_t size)
{
    const double updates = (double)vs_response_column(space->problem) * (double)size / 6;
    return vs_look_cost(space, size) + space->costs.fetch + updates;
}

#endif
