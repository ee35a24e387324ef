/* Adds models to the second pass one at a time, for families without a quicker way. */
#ifndef VS_FAMILY_AVERAGE_H
#define VS_FAMILY_AVERAGE_H

#include "family/subtrees.h"

/* The moments of one model's slopes. The caller fills all but `present`, and the arrays' first
 * `count` places; the rest of them is scratch. Memory belongs to the job. */
typedef struct {
    size_t count;
    size_t *columns;          /* of z */
    double *offsets;          /* each slope's mean less its reference */
    const double *covariance; /* its lower triangle by rows; element e is at [e * step] */
    size_t step;
    double variance; /* of the errors */
    bool *present;
} vs_model_moments;

vs_status vs_model_moments_start(const vs_pass *pass, vs_model_moments *moments);

/* The model's terms may be in any order. */
vs_status vs_average_model(const vs_averager *averager, vs_model model, double probability,
                           const vs_model_moments *moments);

#endif
