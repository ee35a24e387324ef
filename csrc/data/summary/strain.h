/* Whether scores look as if their correlations were another sample's.
 *
 * With the rows' own correlations, what the clear signals leave of the scores is noise of variance
 * 1 in every direction. With another sample's, a strong signal leaks into all directions, and a
 * search would take the largest leaks for signals. Very many weak effects would look the same. */
#ifndef VS_DATA_SUMMARY_STRAIN_H
#define VS_DATA_SUMMARY_STRAIN_H

#include "data/summary/factor.h"

/* `whitened` holds the scores' coordinates in the factor's rows. */
vs_status vs_detect_strain(vs_job *job, const vs_factor *factor, const double *whitened,
                           bool *is_strained);

#endif
