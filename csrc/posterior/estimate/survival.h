/* Survival, averaged over proportional-hazards models. Each has its own baseline hazard. */
#ifndef VS_POSTERIOR_ESTIMATE_SURVIVAL_H
#define VS_POSTERIOR_ESTIMATE_SURVIVAL_H

#include "posterior/estimate/hazard.h"

/* Adds to each row's value its cumulative hazard at its own time. */
vs_status vs_add_expected_events(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                                 const vs_follow_up *data, double *expected);

typedef struct {
    vs_new_rows rows;
    const double *stratum; /* the follow-up's, or 0 without strata; NaN for a row with no curve */
    const double *times;
    size_t time_count;
    double level;

    /* To fill, for each row and within it for each time. */
    double *row; /* counted from 1 */
    double *time;
    double *mean;
    double *sd;
    double *lower;
    double *upper;
} vs_curves;

/* Within a model, the log of the cumulative hazard is taken as normal. A row of a stratum that the
 * follow-up lacks has no hazard. */
vs_status vs_find_curves(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                         const vs_follow_up *data, const vs_curves *curves);

#endif
