#include "search/sample/known.h"

#include <string.h>

#include "math/special.h"

/* Most look-ups fail, and in a table this sparse they do so at the first place. */
enum { FIRST_ROOM = 1024, SPARSITY = 4 };

vs_status vs_known_start(const vs_space *space, size_t keep, vs_known *known)
{
    *known = (vs_known){.space = space,
                        .set = {VS_NEW(space->job, uint64_t, FIRST_ROOM), FIRST_ROOM - 1, 0},
                        .log_mass = -INFINITY};
    return vs_best_start(space->job, keep, space->sizes, &known->best);
}

static vs_status insert(vs_job *job, vs_key_set *set, uint64_t key)
{
    set->keys[vs_key_place(set, key)] = key;
    set->count++;
    if (set->count * SPARSITY <= set->mask)
        return VS_OK;
    const size_t room = 2 * (set->mask + 1);
    const vs_key_set larger = {VS_NEW(job, uint64_t, room), room - 1, set->count};
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i <= set->mask; i++)
        if (set->keys[i] != 0)
            larger.keys[vs_key_place(&larger, set->keys[i])] = set->keys[i];
    vs_free(job, set->keys);
    *set = larger;
    return VS_OK;
}

vs_status vs_known_offer(vs_known *known, vs_model model, uint64_t key, double log_weight)
{
    if (!(log_weight > known->best.threshold[model.size]) || vs_has_key(&known->set, key))
        return VS_OK;
    const double log_mass = log_weight + known->space->problem->log_prior[model.size];
    known->log_mass = vs_log_add(known->log_mass, log_mass);
    VS_TRY(insert(known->space->job, &known->set, key));
    return vs_best_offer(&known->best, model.terms, model.size, log_weight);
}

vs_weighed_model vs_most_probable_known(const vs_known *known)
{
    vs_weighed_model best = {.log_mass = -INFINITY};
    for (size_t size = 0; size < known->space->sizes; size++) {
        const vs_model_set *heap = &known->best.heaps[size];
        for (size_t i = 0; i < heap->count; i++) {
            const double log_mass = heap->weights[i] + known->space->problem->log_prior[size];
            if (log_mass > best.log_mass)
                best = (vs_weighed_model){heap->models[i], log_mass};
        }
    }
    return best;
}

vs_status vs_known_take(vs_known *known, vs_known *fresh)
{
    const vs_space *space = known->space;
    if (fresh->set.count == 0)
        return vs_poll(space->job);
    for (size_t size = 0; size < space->sizes; size++) {
        vs_model_set *heap = &fresh->best.heaps[size];
        for (size_t i = heap->count; i-- > 0;) {
            const vs_model model = heap->models[i];
            VS_TRY(vs_known_offer(known, model, vs_model_key(space, model), heap->weights[i]));
        }
        vs_set_clear(heap);
        fresh->best.threshold[size] = -INFINITY;
    }
    memset(fresh->set.keys, 0, (fresh->set.mask + 1) * sizeof *fresh->set.keys);
    fresh->set.count = 0;
    return vs_poll(space->job);
}
