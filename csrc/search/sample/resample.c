#include "search/sample/resample.h"

#include <math.h>
#include <stdlib.h>

static int compare_terms(const vs_listed_model *a, const vs_listed_model *b)
{
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    for (size_t i = 0; i < a->size; i++)
        if (a->terms[i] != b->terms[i])
            return a->terms[i] < b->terms[i] ? -1 : 1;
    return 0;
}

/* A total order, so that sums do not depend on how the library sorts. */
static int compare(const void *left, const void *right)
{
    const vs_listed_model *a = left, *b = right;
    const int by_terms = compare_terms(a, b);
    if (by_terms != 0)
        return by_terms;
    if (a->is_exact != b->is_exact)
        return a->is_exact ? -1 : 1;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

size_t vs_merge_listed(vs_listed_model *models, size_t count)
{
    qsort(models, count, sizeof *models, compare);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare_terms(&models[kept - 1], &models[i]) != 0)
            models[kept++] = models[i];
        else if (!models[kept - 1].is_exact)
            models[kept - 1].weight += models[i].weight;
    return kept;
}

size_t vs_resample_listed(vs_listed_model *models, size_t count, double draws, double uniform)
{
    double exact = 0, drawn = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        *(models[i].is_exact ? &exact : &drawn) += models[i].weight;
    const double scale = drawn > 0 ? fmax(1 - exact, 0) / drawn : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        vs_listed_model model = models[i];
        model.weight *= model.is_exact ? 1 : scale;
        if (model.weight * draws < 1) {
            uniform -= model.weight * draws;
            if (!(uniform < 0))
                continue;
            uniform += 1;
            model.weight = 1 / draws;
        }
        total += model.weight;
        models[kept++] = model;
    }
    for (size_t i = 0; i < kept; i++)
        models[i].weight /= total;
    return kept;
}
