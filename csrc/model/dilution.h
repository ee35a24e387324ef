/* Dilution (George, 2010) multiplies a model's prior mass by det(R)^power, where R holds the
 * correlations of its columns of z. That determinant is the product of their pivots, in any order.
 * It is 0 for a model without full rank. Correlations within a term should cost nothing, so each
 * term's own determinant is refunded in `vs_problem.cost`. */
#ifndef VS_MODEL_DILUTION_H
#define VS_MODEL_DILUTION_H

#include "model/least_squares.h"

/* The log of det(R), for the model last fitted. */
double vs_log_determinant(const vs_model_fit *fit);

/* What dilution adds to a model's cost: 0 at once if the prior is not diluted, and otherwise by
 * fitting the model. */
vs_status vs_dilution_cost(vs_model_fit *fit, vs_model model, double *cost);

#endif
