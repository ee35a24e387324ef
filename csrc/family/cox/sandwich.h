/* A weighted least-squares problem with the information of Cox's partial likelihood, whose rows'
 * scores add up to each subject's score residual (Lin and Wei, 1989). Its jackknife is then Cox's.
 *
 * Let m(t) be a column's mean over a risk set, and M(t) the mean of m up to t, weighted by the
 * hazard. The problem has these rows:
 *
 *     for each             value         weight                       residual
 *     subject              x - M(time)   its expected events          -1
 *     event                x - m(time)   next to nothing              1 / weight
 *     event                m - M before  hazard before / hazard after 0
 *     (one)                0             huge                         0
 *
 * The third kind completes the information, and the last row holds the intercept at 0. */
#ifndef VS_FAMILY_COX_SANDWICH_H
#define VS_FAMILY_COX_SANDWICH_H

#include "family/glm/rows.h"

size_t vs_cox_sandwich_rows(const vs_observations *observed);

/* The caller owns the memory, which has that many rows. */
typedef struct {
    vs_matrix columns; /* packed */
    double *response;
    double *weights;
    double *codes; /* the subject's, and 0 in the last row */
} vs_cox_sandwich;

/* The rows are in the order of risk_sets.h. `predictor` is the fitted one, without the offset.
 * `columns` are vectors, as many as the result has. */
vs_status vs_make_cox_sandwich(vs_job *job, const vs_observations *observed,
                               const double *predictor, const vs_matrix *columns,
                               const double *codes, vs_cox_sandwich result);

#endif
