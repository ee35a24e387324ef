/* Which terms need which: a and b are the parents of a:b. Memory belongs to the job. */
#ifndef VS_MODEL_HEREDITY_H
#define VS_MODEL_HEREDITY_H

#include "base/job.h"

/* A term's parents are parents[first_parent[term]] up to parents[first_parent[term + 1]], and
 * likewise its children. */
typedef struct {
    size_t terms;
    bool weak; /* a term needs any one of its parents, not all */
    const size_t *first_parent;
    const size_t *parents;
    const size_t *first_child;
    const size_t *children;

    /* By term: 0 without parents, and otherwise one more than the highest of its parents'. The
     * manual counts the same orders from 1. */
    const size_t *order;
    size_t orders;
} vs_heredity;

/* Fills the fields after `parents`. Fails if a term is its own ancestor. */
vs_status vs_complete_heredity(vs_job *job, vs_heredity *heredity);

static inline bool vs_heredity_binds(const vs_heredity *heredity)
{
    return heredity->orders > 1;
}

static inline bool vs_has_children(const vs_heredity *heredity, size_t term)
{
    return heredity->first_child[term + 1] > heredity->first_child[term];
}

static inline bool vs_is_parent_of(const vs_heredity *heredity, size_t parent, size_t child)
{
    for (size_t i = heredity->first_parent[child]; i < heredity->first_parent[child + 1]; i++)
        if (heredity->parents[i] == parent)
            return true;
    return false;
}

/* Whether heredity lets `term` stand beside the terms flagged in `present`. */
static inline bool vs_parents_allow(const vs_heredity *heredity, size_t term, const bool *present)
{
    const size_t first = heredity->first_parent[term];
    const size_t end = heredity->first_parent[term + 1];
    for (size_t i = first; i < end; i++) {
        const bool is_present = present[heredity->parents[i]];
        if (heredity->weak && is_present)
            return true;
        if (!heredity->weak && !is_present)
            return false;
    }
    return first == end || !heredity->weak;
}

/* Whether `child` is allowed with `parent` and not without it, the other terms being as flagged. */
static inline bool vs_parent_decides(const vs_heredity *heredity, size_t parent, size_t child,
                                     const bool *present)
{
    for (size_t i = heredity->first_parent[child]; i < heredity->first_parent[child + 1]; i++) {
        const size_t other = heredity->parents[i];
        if (other != parent && present[other] == heredity->weak)
            return false;
    }
    return true;
}

#endif
