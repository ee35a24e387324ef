#include "search/sample/highest.h"

vs_status vs_keep_highest(const vs_space *space, vs_model model, double log_weight, size_t most,
                          vs_model_set *list)
{
    if (!(log_weight > -INFINITY))
        return VS_OK;
    const double height = vs_log_posterior(space, model, log_weight);
    if (!(height > vs_height_at(space, list, most - 1)))
        return VS_OK;
    const uint64_t key = vs_model_key(space, model);
    for (size_t i = 0; i < list->count; i++)
        if (vs_model_key(space, list->models[i]) == key)
            return VS_OK;
    VS_TRY(vs_set_add(space->job, list, model, log_weight));
    for (size_t i = list->count - 1; i > 0 && vs_height_at(space, list, i - 1) < height; i--)
        vs_set_swap(list, i, i - 1);
    list->count = vs_least(list->count, most);
    return VS_OK;
}
