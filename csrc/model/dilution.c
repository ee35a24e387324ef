#include "model/dilution.h"

#include <math.h>

double vs_log_determinant(const vs_model_fit *fit)
{
    if (fit->rank < fit->count)
        return -INFINITY;
    double sum = 0;
    for (size_t j = 0; j < fit->count; j++)
        sum += 2 * log(fabs(*vs_at(fit->r, j, j)));
    return sum;
}

vs_status vs_dilution_cost(vs_model_fit *fit, vs_model model, double *cost)
{
    *cost = 0;
    if (!vs_is_diluted(fit->problem))
        return VS_OK;
    VS_TRY(vs_fit_model(fit, model.terms, model.size));
    *cost = -fit->problem->dilution * vs_log_determinant(fit);
    return VS_OK;
}
