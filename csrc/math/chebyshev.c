#include "math/chebyshev.h"

#include <math.h>

enum { TERMS = VS_CHEBYSHEV_TERMS };

/* -cos((2i + 1) pi / 32) */
static const double NODES[TERMS] = {
    -0.9951847266721969, -0.9569403357322088, -0.881921264348355,   -0.773010453362737,
    -0.6343932841636455, -0.4713967368259978, -0.29028467725446233, -0.09801714032956077,
    0.09801714032956077, 0.29028467725446233, 0.4713967368259978,   0.6343932841636455,
    0.773010453362737,   0.881921264348355,   0.9569403357322088,   0.9951847266721969};

double vs_chebyshev_node(int i)
{
    return NODES[i];
}

double vs_chebyshev_fit(const double *values, double *coefficients)
{
    /* Taking out a typical value keeps its rounding out of the higher coefficients. */
    const double typical = values[TERMS / 2];
    double current[TERMS];
    double previous[TERMS]; /* value times T_j, and times T_(j-1), at each node */
    for (int i = 0; i < TERMS; i++) {
        current[i] = values[i] - typical;
        previous[i] = current[i] * NODES[i];
    }
    for (int j = 0; j < TERMS; j++) {
        double sum = 0;
        for (int i = 0; i < TERMS; i++) {
            const double next = 2 * NODES[i] * current[i] - previous[i];
            sum += current[i];
            previous[i] = current[i];
            current[i] = next;
        }
        coefficients[j] = sum * 2 / TERMS;
    }
    coefficients[0] = coefficients[0] / 2 + typical;
    return fabs(coefficients[TERMS - 2]) + fabs(coefficients[TERMS - 1]);
}
