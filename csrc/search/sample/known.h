/* The good models met so far, each once. Their total mass is known exactly, so the share of their
 * time that chains later spend among them estimates the normalising constant. */
#ifndef VS_SEARCH_SAMPLE_KNOWN_H
#define VS_SEARCH_SAMPLE_KNOWN_H

#include "model/best.h"
#include "search/sample/space.h"

/* Open addressing, with 0 for a free place. */
typedef struct {
    uint64_t *keys;
    size_t mask;
    size_t count;
} vs_key_set;

static inline const uint64_t *vs_first_place(const vs_key_set *set, uint64_t key)
{
    return &set->keys[key & set->mask];
}

static inline size_t vs_key_place(const vs_key_set *set, uint64_t key)
{
    size_t place = key & set->mask;
    while (set->keys[place] != 0 && set->keys[place] != key)
        place = (place + 1) & set->mask;
    return place;
}

static inline bool vs_has_key(const vs_key_set *set, uint64_t key)
{
    return set->keys[vs_key_place(set, key)] != 0;
}

typedef struct {
    const vs_space *space;
    vs_key_set set; /* also holds the models that have since left `best` */
    vs_best best;
    double log_mass; /* of the set, under the problem's prior */
} vs_known;

vs_status vs_known_start(const vs_space *space, size_t keep, vs_known *known);

/* Does nothing if the model is there already, or too light. */
vs_status vs_known_offer(vs_known *known, vs_model model, uint64_t key, double log_weight);

typedef struct {
    vs_model model;  /* until the next offer */
    double log_mass; /* under the problem's prior; -infinity if no known model has any */
} vs_weighed_model;

vs_weighed_model vs_most_probable_known(const vs_known *known);

/* Moves all that `fresh` holds. */
vs_status vs_known_take(vs_known *known, vs_known *fresh);

#endif
