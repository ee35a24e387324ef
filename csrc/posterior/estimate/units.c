#include "posterior/estimate/units.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"

void vs_centred_coefficients(const vs_units *units, const double *slopes, double *noise,
                             double *coefficients)
{
    const size_t k0 = units->null_factor.rows;
    double *candidates = coefficients + 1 + units->fixed;
    for (size_t i = 0; i < k0; i++)
        noise[i] += *vs_at(units->projection, i, units->candidates);
    for (size_t j = 0; j < units->candidates; j++) {
        candidates[j] = slopes[j] * vs_slope_unit(units, j);
        for (size_t i = 0; i < k0; i++)
            noise[i] -= *vs_at(units->projection, i, j) * candidates[j];
    }
    vs_back_substitute(units->null_factor, k0, noise);
    memset(coefficients + 1, 0, units->fixed * sizeof *coefficients);
    coefficients[0] = noise[0];
    for (size_t i = 1; i < k0; i++)
        coefficients[1 + units->kept_fixed[i - 1]] = noise[i];
}

double vs_intercept(const vs_units *units, const double *coefficients)
{
    double sum = vs_response_centre(units);
    for (size_t j = 0; j < units->fixed + units->candidates; j++)
        sum -= coefficients[1 + j] * units->centre[j];
    return sum + coefficients[0];
}

/* Row 0 is the part along the intercept, which centring has all but removed. */
static double centred_length(vs_matrix top, size_t column, double rest)
{
    for (size_t i = 1; i < top.rows; i++)
        rest = hypot(rest, *vs_at(top, i, column));
    return rest;
}

/* Of a column of the data, with the part that absorbed factors took. */
static double whole_length(const vs_units *units, size_t column, double within)
{
    if (!units->absorbed_spread)
        return within;
    return hypot(within, units->absorbed_spread[column] * units->null_factor.data[0]);
}

double vs_relative_spread(const vs_units *units, size_t coefficient)
{
    if (units->spread)
        return units->spread[coefficient];
    const double response = whole_length(
        units, units->fixed + units->candidates,
        centred_length(units->projection, units->candidates, vs_response_length(units)));
    if (coefficient > units->fixed) {
        const size_t j = coefficient - 1 - units->fixed;
        const double within = centred_length(units->projection, j, units->length[j]);
        return whole_length(units, coefficient - 1, within) / response;
    }
    for (size_t i = 1; i < units->null_factor.rows; i++)
        if (1 + units->kept_fixed[i - 1] == coefficient)
            return whole_length(units, coefficient - 1, centred_length(units->null_factor, i, 0)) /
                   response;
    /* The intercept's column is all ones, of weighted length null_factor[0]. */
    return fabs(units->null_factor.data[0]) / response;
}
