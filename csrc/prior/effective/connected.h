/* A *connected set* holds terms that heredity ties to each other, and to no others. A prior by
 * order ties them all.
 *
 * Its *roots* are its terms without parents, which in a formula are the variables. Two roots are
 * *twins* if swapping them throughout changes nothing, costs included. Terms that such swaps carry
 * into each other form an *orbit*, and share their inclusion probability. */
#ifndef VS_PRIOR_EFFECTIVE_CONNECTED_H
#define VS_PRIOR_EFFECTIVE_CONNECTED_H

#include "data/dictionary.h"
#include "model/by_order.h"

/* List i is items[first[i]] to items[first[i + 1] - 1]. */
typedef struct {
    const size_t *first;
    const size_t *items;
} vs_lists;

static inline size_t vs_list_length(vs_lists lists, size_t i)
{
    return lists.first[i + 1] - lists.first[i];
}

/* From `count` lists of items below `range`: for each item, the lists that hold it, ascending. */
vs_status vs_invert_lists(vs_job *job, vs_lists lists, size_t count, size_t range,
                          vs_lists *inverse);

/* Terms are numbered within the connected set, lower orders first. The job owns its memory. */
typedef struct {
    vs_job *job;
    size_t count;
    bool weak;
    bool rough; /* a quick estimate will do */
    const double *cost;
    const size_t *order;
    vs_lists parents;
    const vs_by_order *by_order; /* or NULL */

    vs_lists children;
    vs_lists roots;    /* that each term descends from, ascending; a root lists itself */
    size_t *next_twin; /* by root, in a ring */
    size_t *orbit;     /* numbered below `count` */
    uint64_t *code;    /* random bits, by term */
    uint64_t *key;     /* its roots' codes, plus its rank among terms with those roots */
    vs_dictionary by_key;
} vs_connected_terms;

/* Fills the fields from `children` on. */
vs_status vs_find_symmetries(vs_connected_terms *set);

static inline bool vs_is_root(const vs_connected_terms *set, size_t term)
{
    return vs_list_length(set->parents, term) == 0;
}

/* How many of its parents the term needs. */
static inline size_t vs_parents_needed(const vs_connected_terms *set, size_t term)
{
    const size_t parents = vs_list_length(set->parents, term);
    return set->weak && parents > 0 ? 1 : parents;
}

/* The term with `to` in place of its root `from`; not below `count` if there is none. */
size_t vs_with_root_replaced(vs_connected_terms *set, size_t term, size_t from, size_t to);

#endif
