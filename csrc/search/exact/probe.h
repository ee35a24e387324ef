/* Estimates what a search would cost and drop, from a random sample of its nodes. This is Knuth's
 * (1975) estimate of a tree's size, with about as many nodes kept at every depth. */
#ifndef VS_SEARCH_EXACT_PROBE_H
#define VS_SEARCH_EXACT_PROBE_H

#include "search/exact/plan.h"

typedef struct {
    size_t stub_terms; /* the cheapest choice; the next two are for it */
    double seconds;
    double log_dropped; /* posterior mass before normalising, as is the next */
    double log_mass;    /* kept; only when the plan has a threshold */
} vs_estimate;

/* Probes at the plan's threshold. A larger `breadth` is slower and more accurate. It gives up as
 * soon as the estimate passes `max_seconds`. */
vs_status vs_probe(const vs_plan *plan, double breadth, double max_seconds, vs_estimate *estimate);

#endif
