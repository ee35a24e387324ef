/* Between z's units and the data's own (data/reduce.h).
 *
 * Given the slopes b, the null model's coefficients are normal about the least squares of y - X b,
 * with covariance sigma^2 (null_factor' null_factor)^-1. */
#ifndef VS_POSTERIOR_ESTIMATE_UNITS_H
#define VS_POSTERIOR_ESTIMATE_UNITS_H

#include "math/matrix.h"

typedef struct {
    size_t fixed;      /* the design's columns that are in every model */
    size_t candidates; /* its other columns */
    const size_t
        *kept_fixed;       /* the fixed column behind each of the null model's but the intercept */
    const double *centre;  /* of the fixed columns, the candidates and the response */
    const double *length;  /* of the candidates and the response, beside the null model */
    vs_matrix null_factor; /* R of the null model's QR */
    vs_matrix projection;  /* Q' times the candidates and the response */
    const double *spread;  /* or NULL: vs_relative_spread, where the above do not tell it */

    /* NULL, or like `centre`: the root mean square of what absorbed factors took off. */
    const double *absorbed_spread;
} vs_units;

static inline double vs_response_length(const vs_units *units)
{
    return units->length[units->candidates];
}

static inline double vs_response_centre(const vs_units *units)
{
    return units->centre[units->fixed + units->candidates];
}

/* The intercept, the fixed columns and the candidates, in that order. */
static inline size_t vs_coefficient_count(const vs_units *units)
{
    return 1 + units->fixed + units->candidates;
}

/* What a slope of 1 on this column of z is in the data's units; 0 if nothing is left of it. */
static inline double vs_slope_unit(const vs_units *units, size_t column)
{
    return units->length[column] > 0 ? vs_response_length(units) / units->length[column] : 0;
}

/* All the coefficients, from the slopes on z. The first is the value at the columns' centres, less
 * the response's centre. `noise` holds k0 values: zeros for the mean, or normals with the errors'
 * SD for a draw. It is overwritten. */
void vs_centred_coefficients(const vs_units *units, const double *slopes, double *noise,
                             double *coefficients);

/* The value where every column is 0, from those. */
double vs_intercept(const vs_units *units, const double *coefficients);

/* The SD of a coefficient's column over that of the response. */
double vs_relative_spread(const vs_units *units, size_t coefficient);

#endif
