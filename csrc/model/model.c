#include "model/model.h"

void vs_sort_terms(const size_t *terms, size_t size, size_t *sorted)
{
    for (size_t i = 0; i < size; i++) {
        const size_t term = terms[i];
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > term; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = term;
    }
}
