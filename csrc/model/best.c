#include "model/best.h"

#include <math.h>
#include <string.h>

#include "math/matrix.h"

vs_status vs_best_start(vs_job *job, size_t keep, size_t sizes, vs_best *best)
{
    *best = (vs_best){.job = job,
                      .keep = keep,
                      .sizes = sizes,
                      .heaps = VS_NEW(job, vs_model_set, sizes),
                      .threshold = VS_NEW(job, double, sizes),
                      .sorted = VS_NEW(job, size_t, sizes)};
    VS_TRY(vs_job_status(job));
    for (size_t size = 0; size < sizes; size++)
        best->threshold[size] = -INFINITY;
    return VS_OK;
}

static inline bool is_worse_than(const vs_model_set *heap, size_t i, vs_model model,
                                 double log_weight)
{
    if (__builtin_expect(heap->weights[i] == log_weight, false))
        return vs_compare_models(heap->models[i], model) > 0;
    return heap->weights[i] < log_weight;
}

static void put(vs_model_set *heap, size_t place, vs_model model, double log_weight)
{
    heap->models[place] = model;
    heap->weights[place] = log_weight;
}

/* Moves the first model to its place among the first `count`. */
static void sift_down(vs_model_set *heap, size_t count)
{
    const vs_model model = heap->models[0];
    const double log_weight = heap->weights[0];
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        if (child + 1 < count)
            child += is_worse_than(heap, child + 1, heap->models[child], heap->weights[child]);
        if (!is_worse_than(heap, child, model, log_weight))
            break;
        put(heap, place, heap->models[child], heap->weights[child]);
        place = child;
    }
    put(heap, place, model, log_weight);
}

/* Moves the last model to its place. */
static void sift_up(vs_model_set *heap)
{
    size_t place = heap->count - 1;
    while (place > 0) {
        const size_t parent = (place - 1) / 2;
        if (!is_worse_than(heap, place, heap->models[parent], heap->weights[parent]))
            break;
        vs_set_swap(heap, place, parent);
        place = parent;
    }
}

vs_status vs_best_offer(vs_best *best, const size_t *terms, size_t size, double log_weight)
{
    if (log_weight < best->threshold[size] || !(log_weight > -INFINITY))
        return VS_OK;
    vs_sort_terms(terms, size, best->sorted);
    const vs_model model = {best->sorted, size};
    vs_model_set *heap = &best->heaps[size];
    if (heap->count < best->keep) {
        const size_t room = vs_least(best->keep, 4 * heap->room + 128);
        if (heap->count == heap->room)
            VS_TRY(vs_set_reserve(best->job, heap, room, room * size));
        VS_TRY(vs_set_add(best->job, heap, model, log_weight));
        sift_up(heap);
    } else if (is_worse_than(heap, 0, model, log_weight)) {
        memcpy(heap->models[0].terms, model.terms, size * sizeof *model.terms);
        heap->weights[0] = log_weight;
        sift_down(heap, heap->count);
    }
    if (heap->count == best->keep)
        best->threshold[size] = heap->weights[0];
    return VS_OK;
}

vs_status vs_best_offer_all(vs_best *best, const vs_model_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        VS_TRY(vs_best_offer(best, set->models[i].terms, set->models[i].size, set->weights[i]));
    return vs_poll(best->job);
}

vs_status vs_best_finish(vs_best *best, vs_model_set *ranked)
{
    size_t models = 0;
    size_t terms = 0;
    for (size_t size = 0; size < best->sizes; size++) {
        models += best->heaps[size].count;
        terms += best->heaps[size].term_count;
    }
    *ranked = (vs_model_set){0};
    VS_TRY(vs_set_reserve(best->job, ranked, models, terms));
    for (size_t size = 0; size < best->sizes; size++) {
        vs_model_set *heap = &best->heaps[size];
        for (size_t count = heap->count; count > 1; count--) { /* heapsort */
            vs_set_swap(heap, 0, count - 1);
            sift_down(heap, count - 1);
        }
        VS_TRY(vs_set_add_all(best->job, ranked, heap));
        vs_set_free(best->job, heap);
    }
    return VS_OK;
}

bool vs_is_ranked(const vs_model_set *set, size_t keep)
{
    size_t first = 0; /* of the size in hand */
    for (size_t i = 0; i < set->count; i++) {
        if (set->models[i].size < set->models[first].size || !isfinite(set->weights[i]))
            return false;
        if (set->models[i].size > set->models[first].size)
            first = i;
        else if (i - first >= keep || (i > first && set->weights[i] > set->weights[i - 1]))
            return false;
    }
    return true;
}
