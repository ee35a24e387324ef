/* A proportional-hazards model's cumulative hazard, by Efron's form of Breslow's estimate,
 * with what its variance needs (Therneau and Grambsch, 2000, section 10.2). */
#ifndef VS_POSTERIOR_ESTIMATE_HAZARD_H
#define VS_POSTERIOR_ESTIMATE_HAZARD_H

#include "posterior/estimate/predict.h"

/* A fit's own rows, stratum by stratum, and within each from the latest time to the earliest. Their
 * `y` is 1 for an event, and their weights are frequencies. */
typedef struct {
    vs_new_rows rows;
    const double *time;
    const double *stratum; /* or NULL */
} vs_follow_up;

/* The row after the last of the stratum that starts at `first`. */
size_t vs_stratum_end(const vs_follow_up *data, size_t first);

/* A member in the data's units. Its memory belongs to the job. */
typedef struct {
    double weight;
    size_t width;
    size_t *columns; /* among the fixed ones and then the candidates */
    double *centre;
    double *mean;
    vs_matrix root; /* a row for each column; times its transpose, it is the covariance */
} vs_hazard_model;

/* The members of the ensemble's fine tier, whose weights sum to 1. */
vs_status vs_list_hazard_models(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                                vs_hazard_model **models, size_t *count);

/* Fills the row's centred values of the model's columns, and gives its linear predictor. */
double vs_read_predictor(const vs_hazard_model *model, const vs_new_rows *rows, size_t row,
                         double *x);

/* For a row whose linear predictor is 0, up to and including a time with events. */
typedef struct {
    double time;
    double log_hazard;
    double log_own_hazard; /* that of a row among those events, which leaves the risk set early */
    double relative_variance; /* of the hazard, given the coefficients */
} vs_hazard_step;

/* Of one stratum, from the latest step to the earliest. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    size_t count;
    vs_hazard_step *steps;
    double *means; /* by step, `width` of them: the risk sets' mean columns, weighted by hazard */
    double *predictor; /* by row */
    double *scratch;
} vs_baseline;

/* With room for any of these models, and any stratum. */
vs_status vs_start_baseline(vs_job *job, const vs_follow_up *data, const vs_hazard_model *models,
                            size_t count, vs_baseline *baseline);

/* Of the stratum that starts at row `first`. */
vs_status vs_find_baseline(vs_baseline *baseline, const vs_follow_up *data,
                           const vs_hazard_model *model, size_t first);

/* The latest step at or before that time, or `count` if there is none. */
size_t vs_step_at(const vs_baseline *baseline, double time);

#endif
