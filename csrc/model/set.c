#include "model/set.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_GROWTH = 32 };

/* One block holds the models, then the weights, then the terms. */
vs_status vs_set_reserve(vs_job *job, vs_model_set *set, size_t models, size_t terms)
{
    if (set->room > 0 && models <= set->room && terms <= set->term_room)
        return VS_OK;
    vs_model_set larger = *set;
    larger.room = models > set->room ? models : set->room;
    larger.term_room = terms > set->term_room ? terms : set->term_room;
    const size_t model_bytes = larger.room * (sizeof(vs_model) + sizeof(double));
    larger.models = vs_alloc(job, model_bytes + larger.term_room * sizeof(size_t), 1);
    VS_TRY(vs_job_status(job));
    larger.weights = (double *)(larger.models + larger.room);
    larger.terms = (size_t *)(larger.weights + larger.room);

    for (size_t i = 0; i < set->count; i++) {
        larger.models[i].terms = larger.terms + (set->models[i].terms - set->terms);
        larger.models[i].size = set->models[i].size;
        larger.weights[i] = set->weights[i];
    }
    if (set->term_count > 0)
        memcpy(larger.terms, set->terms, set->term_count * sizeof(size_t));
    vs_free(job, set->models);
    *set = larger;
    return VS_OK;
}

vs_status vs_set_add(vs_job *job, vs_model_set *set, vs_model model, double weight)
{
    if (set->count == set->room || set->term_count + model.size > set->term_room)
        VS_TRY(vs_set_reserve(job, set, 2 * set->count + LEAST_GROWTH,
                              2 * set->term_count + LEAST_GROWTH * model.size));
    size_t *terms = set->terms + set->term_count;
    for (size_t i = 0; i < model.size; i++)
        terms[i] = model.terms[i];
    set->term_count += model.size;
    set->models[set->count] = (vs_model){terms, model.size};
    set->weights[set->count] = weight;
    set->count++;
    return VS_OK;
}

vs_status vs_set_add_all(vs_job *job, vs_model_set *set, const vs_model_set *more)
{
    for (size_t i = 0; i < more->count; i++)
        VS_TRY(vs_set_add(job, set, more->models[i], more->weights[i]));
    return VS_OK;
}

void vs_set_free(vs_job *job, vs_model_set *set)
{
    vs_free(job, set->models);
    *set = (vs_model_set){0};
}

double vs_set_total(const vs_model_set *set)
{
    double total = 0;
    for (size_t i = 0; i < set->count; i++)
        total += set->weights[i];
    return total;
}

void vs_set_scale_to(vs_model_set *set, double total)
{
    const double old_total = vs_set_total(set);
    if (!(old_total > 0))
        return;
    for (size_t i = 0; i < set->count; i++)
        set->weights[i] = set->weights[i] / old_total * total;
}

typedef struct {
    vs_model model;
    double weight;
} entry;

/* A total order, so that sums do not depend on how the library sorts. */
static int compare_entries(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    const int by_model = vs_compare_models(a->model, b->model);
    if (by_model != 0)
        return by_model;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

vs_status vs_set_merge_repeats(vs_job *job, vs_model_set *set, double (*combine)(double, double))
{
    entry *entries = VS_NEW(job, entry, set->count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < set->count; i++)
        entries[i] = (entry){set->models[i], set->weights[i]};
    qsort(entries, set->count, sizeof *entries, compare_entries);

    size_t kept = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (kept > 0 && vs_compare_models(set->models[kept - 1], entries[i].model) == 0) {
            set->weights[kept - 1] = combine(set->weights[kept - 1], entries[i].weight);
        } else {
            set->models[kept] = entries[i].model;
            set->weights[kept] = entries[i].weight;
            kept++;
        }
    }
    set->count = kept;
    vs_free(job, entries);
    return vs_poll(job);
}

static int compare_models(const void *left, const void *right)
{
    return vs_compare_models(*(const vs_model *)left, *(const vs_model *)right);
}

bool vs_set_has(const vs_model_set *set, vs_model model)
{
    return set->count > 0 && bsearch(&model, set->models, set->count, sizeof model, compare_models);
}
