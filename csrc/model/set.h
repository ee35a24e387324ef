/* A weighted set of models: the one form in which the core holds several. Its owner says what the
 * weights are, and whether they are logarithms. A set starts as zeros, and keeps its own copy of
 * each model's terms, in the job's memory. */
#ifndef VS_MODEL_SET_H
#define VS_MODEL_SET_H

#include "base/job.h"
#include "model/model.h"

typedef struct {
    vs_model *models; /* these and their terms move when the set grows */
    double *weights;
    size_t count;
    size_t room;

    size_t *terms; /* of all the models */
    size_t term_count;
    size_t term_room;
} vs_model_set;

/* Makes room for this many models and terms in all. */
vs_status vs_set_reserve(vs_job *job, vs_model_set *set, size_t models, size_t terms);

/* Adds a model at the end, with its terms in the order given. */
vs_status vs_set_add(vs_job *job, vs_model_set *set, vs_model model, double weight);
vs_status vs_set_add_all(vs_job *job, vs_model_set *set, const vs_model_set *more);

/* Keeps the memory. */
static inline void vs_set_clear(vs_model_set *set)
{
    set->count = 0;
    set->term_count = 0;
}

void vs_set_free(vs_job *job, vs_model_set *set);

static inline void vs_set_swap(vs_model_set *set, size_t i, size_t j)
{
    const vs_model model = set->models[i];
    const double weight = set->weights[i];
    set->models[i] = set->models[j];
    set->weights[i] = set->weights[j];
    set->models[j] = model;
    set->weights[j] = weight;
}

double vs_set_total(const vs_model_set *set);

/* Scales the weights to add up to `total`, unless they are all 0. */
void vs_set_scale_to(vs_model_set *set, double total);

/* Puts the models in the order of vs_compare_models, each once, with its weights combined. */
vs_status vs_set_merge_repeats(vs_job *job, vs_model_set *set, double (*combine)(double, double));

/* For a set whose repeats were merged. */
bool vs_set_has(const vs_model_set *set, vs_model model);

#endif
