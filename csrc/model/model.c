#include "model/model.h"

/* Up to this size, comparing every pair costs less than an insertion's mispredicted branches. */
enum { FEW_TERMS = 16 };

static void insert_without_branches(size_t *sorted, size_t count, size_t term)
{
    for (size_t i = 0; i < count; i++) {
        const size_t other = sorted[i];
        sorted[i] = other < term ? other : term;
        term = other < term ? term : other;
    }
    sorted[count] = term;
}

static void insert(size_t *sorted, size_t count, size_t term)
{
    size_t place = count;
    for (; place > 0 && sorted[place - 1] > term; place--)
        sorted[place] = sorted[place - 1];
    sorted[place] = term;
}

void vs_sort_terms(const size_t *terms, size_t size, size_t *sorted)
{
    for (size_t i = 0; i < size; i++)
        if (size <= FEW_TERMS)
            insert_without_branches(sorted, i, terms[i]);
        else
            insert(sorted, i, terms[i]);
}
