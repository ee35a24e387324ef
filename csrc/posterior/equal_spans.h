/* Finds the lists of terms that span the same space, without comparing every pair.
 *
 * The length of a fixed random vector's projection on a space is a fingerprint, which no choice of
 * basis changes. Lists are sorted by one, and only neighbours that agree in all are compared. */
#ifndef VS_POSTERIOR_EQUAL_SPANS_H
#define VS_POSTERIOR_EQUAL_SPANS_H

#include "posterior/span.h"

/* Gives lists of equal span the same `leader`, which is the place of one of them. A list that spans
 * nothing is its own leader. */
vs_status vs_find_equal_spans(vs_job *job, const vs_problem *problem, const vs_term_list *lists,
                              size_t count, size_t *leader);

#endif
