/* The model average, whichever search made it. All is in z's units. */
#ifndef VS_POSTERIOR_AVERAGE_H
#define VS_POSTERIOR_AVERAGE_H

#include "math/matrix.h"
#include "model/set.h"

typedef struct {
    vs_model_set sample; /* of the posterior; its weights sum to 1 */

    /* The exact moments, which only an exact search gives. */
    double *mean; /* of the slopes; NULL without them */
    vs_matrix covariance;
    double variance; /* the mean of sigma^2 */
} vs_average;

#endif
