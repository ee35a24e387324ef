/* Random subsets of the terms, so that a move need not look at them all (after Jankowiak, 2023).
 *
 * A subset holds the model's terms, and each other term with its own chance s. Given the subset,
 * the posterior is confined to it, and a term's odds are 1 / s times as high. So a chain may draw
 * a subset, move within it for a while, and draw again: that is Gibbs sampling of the two. Memory
 * belongs to the job. */
#ifndef VS_SEARCH_SAMPLE_SUBSETS_H
#define VS_SEARCH_SAMPLE_SUBSETS_H

#include "search/sample/walker.h"

/* Start it zeroed. */
typedef struct {
    double *log_boost; /* by term: -log s */
    double *hazard;    /* by term: the running sum of -log(1 - s), over those with s below 1 */
    vs_model sure;     /* the terms with s = 1 */
} vs_subset_law;

vs_status vs_set_subset_law(const vs_space *space, const double *chance, vs_subset_law *law);

/* Draws a subset for the walker's model, and narrows the walker to it. */
vs_status vs_narrow_at_random(const vs_subset_law *law, vs_walker *walker, vs_random *random);

#endif
