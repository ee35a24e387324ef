/* A short list of the highest models met: a set with their log weights, the most probable first. */
#ifndef VS_SEARCH_SAMPLE_HIGHEST_H
#define VS_SEARCH_SAMPLE_HIGHEST_H

#include "model/set.h"
#include "search/sample/space.h"

/* The log posterior of the model in that place, or -infinity past the end. */
static inline double vs_height_at(const vs_space *space, const vs_model_set *list, size_t place)
{
    if (place >= list->count)
        return -INFINITY;
    return vs_log_posterior(space, list->models[place], list->weights[place]);
}

/* Adds the model if it is new, has mass, and is among the `most` highest. */
vs_status vs_keep_highest(const vs_space *space, vs_model model, double log_weight, size_t most,
                          vs_model_set *list);

#endif
