#include "model/best.h"

#include <math.h>
#include <string.h>

#include "math/matrix.h"

vs_status vs_best_start(vs_job *job, size_t keep, size_t sizes, vs_best *best)
{
    *best = (vs_best){job, keep, sizes, VS_NEW(job, vs_shelf, sizes), VS_NEW(job, size_t, sizes)};
    VS_TRY(vs_job_status(job));
    for (size_t size = 0; size < sizes; size++)
        best->shelves[size].threshold = -INFINITY;
    return VS_OK;
}

static bool worse(vs_kept_model a, vs_kept_model b, size_t size)
{
    if (a.log_weight != b.log_weight)
        return a.log_weight < b.log_weight;
    for (size_t i = 0; i < size; i++)
        if (a.terms[i] != b.terms[i])
            return a.terms[i] > b.terms[i];
    return false;
}

static void sift_down(vs_kept_model *heap, size_t count, size_t size, vs_kept_model model)
{
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && worse(heap[child + 1], heap[child], size);
        if (!worse(heap[child], model, size))
            break;
        heap[place] = heap[child];
    }
    heap[place] = model;
}

static void sift_up(vs_kept_model *heap, size_t place, size_t size, vs_kept_model model)
{
    for (; place > 0 && worse(model, heap[(place - 1) / 2], size); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = model;
}

/* One block holds the heap and then the lists of terms, one for each of its places. */
static vs_status enlarge(vs_best *best, vs_shelf *shelf, size_t size)
{
    const size_t room = vs_least(best->keep, 4 * shelf->room + 128);
    vs_kept_model *models = vs_alloc(best->job, room, sizeof *models + size * sizeof(size_t));
    VS_TRY(vs_job_status(best->job));
    for (size_t i = 0; i < room; i++) {
        models[i].terms = (size_t *)(models + room) + i * size;
        if (i < shelf->count) {
            models[i].log_weight = shelf->models[i].log_weight;
            memcpy(models[i].terms, shelf->models[i].terms, size * sizeof(size_t));
        }
    }
    vs_free(best->job, shelf->models);
    shelf->models = models;
    shelf->room = room;
    return VS_OK;
}

vs_status vs_best_offer(vs_best *best, const size_t *terms, size_t size, double log_weight)
{
    vs_shelf *shelf = &best->shelves[size];
    if (log_weight < shelf->threshold || !(log_weight > -INFINITY))
        return VS_OK;
    vs_sort_terms(terms, size, best->sorted);
    const bool full = shelf->count == best->keep;
    if (full && !worse(shelf->models[0], (vs_kept_model){log_weight, best->sorted}, size))
        return VS_OK;
    if (!full && shelf->count == shelf->room)
        VS_TRY(enlarge(best, shelf, size));
    const vs_kept_model model = {log_weight, shelf->models[full ? 0 : shelf->count].terms};
    memcpy(model.terms, best->sorted, size * sizeof(size_t));
    if (full)
        sift_down(shelf->models, shelf->count, size, model);
    else
        sift_up(shelf->models, shelf->count++, size, model);
    if (shelf->count == best->keep)
        shelf->threshold = shelf->models[0].log_weight;
    return VS_OK;
}

vs_status vs_best_add(vs_best *best, const vs_best *more)
{
    for (size_t size = 0; size < more->sizes; size++) {
        const vs_shelf *shelf = &more->shelves[size];
        for (size_t i = 0; i < shelf->count; i++)
            VS_TRY(vs_best_offer(best, shelf->models[i].terms, size, shelf->models[i].log_weight));
        VS_TRY(vs_poll(best->job));
    }
    return VS_OK;
}

void vs_best_finish(vs_best *best)
{
    for (size_t size = 0; size < best->sizes; size++) {
        vs_kept_model *heap = best->shelves[size].models;
        for (size_t count = best->shelves[size].count; count > 1; count--) {
            const vs_kept_model lightest = heap[0];
            sift_down(heap, count - 1, size, heap[count - 1]);
            heap[count - 1] = lightest;
        }
    }
}
