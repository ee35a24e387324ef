/* Single models of a posterior: the most probable ones, and any that the user names. */
#ifndef VS_POSTERIOR_MODELS_H
#define VS_POSTERIOR_MODELS_H

#include "model/problem.h"
#include "model/set.h"

typedef struct {
    vs_model_set best; /* ranked (model/best.h) */
    size_t keep;       /* the most of one size that the search kept */
    size_t sizes;      /* that the arrays cover, and so every model in `best` */
    const double *log_prior;
    const double *log_cutoff; /* as in vs_finished_totals; or NULL */
} vs_candidates;

/* Adds up to `count` models to `top`, the most probable first, with their log masses. It stops
 * where the search may have missed a better model; `ran_out` says that a larger `keep` would help.
 */
vs_status vs_top_models(vs_job *job, const vs_candidates *candidates, size_t count,
                        vs_model_set *top, bool *ran_out);

typedef struct {
    double q; /* 1 - R^2 */
    double log_bf;
    double log_prior; /* with costs and heredity */
    double deviance;  /* only if the family has one */
} vs_model_score;

/* Fills a score for each model. */
vs_status vs_score_models(vs_job *job, const vs_problem *problem, const vs_model_set *set,
                          vs_model_score *scores);

#endif
