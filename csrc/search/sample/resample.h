/* Lists of the models that fits have stored, whose terms are ascending and held as doubles. */
#ifndef VS_SEARCH_SAMPLE_RESAMPLE_H
#define VS_SEARCH_SAMPLE_RESAMPLE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const double *terms;
    size_t size;
    double weight;
    bool is_exact; /* the weight is the model's own, not that of one draw */
} vs_listed_model;

/* Sorts the list and leaves each model in it once: with an exact weight if it has one, and
 * otherwise the sum of its draws'. Returns the new count. */
size_t vs_merge_listed(vs_listed_model *models, size_t count);

/* Makes a merged list a weighted sample of the posterior, summing to 1. The models that were only
 * drawn share what the exact probabilities leave, and those lighter than 1 / draws are resampled
 * systematically, from `uniform` on. Returns the new count. */
size_t vs_resample_listed(vs_listed_model *models, size_t count, double draws, double uniform);

#endif
