/* A model: the one form in which the rest of the core names one. */
#ifndef VS_MODEL_MODEL_H
#define VS_MODEL_MODEL_H

#include <stddef.h>
#include <stdint.h>

#define VS_NO_TERM SIZE_MAX

/* It does not own its terms. They are ascending, unless their owner says otherwise. */
typedef struct {
    size_t *terms;
    size_t size;
} vs_model;

/* Copies the terms in ascending order. The two lists may be one. */
void vs_sort_terms(const size_t *terms, size_t size, size_t *sorted);

/* Orders models by size, and then by their first different term. Returns a sign, as strcmp does. */
static inline int vs_compare_models(vs_model a, vs_model b)
{
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    for (size_t i = 0; i < a.size; i++)
        if (a.terms[i] != b.terms[i])
            return a.terms[i] < b.terms[i] ? -1 : 1;
    return 0;
}

#endif
