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

#endif
