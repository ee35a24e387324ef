#include "family/fbf/fbf.h"

#include <math.h>
#include <string.h>

#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"
#include "math/special.h"

/* The columns and then the response. As with vs_alloc, check the job's status after. */
static vs_matrix gather(vs_job *job, vs_matrix z, const size_t *columns, size_t k)
{
    const vs_matrix both = vs_new_matrix(job, z.rows, k + 1);
    for (size_t j = 0; both.data && j <= k; j++)
        memcpy(vs_at(both, 0, j), vs_at(z, 0, j < k ? columns[j] : z.columns - 1),
               z.rows * sizeof(double));
    return both;
}

/* The triangle of [X y] holds X's own, the rotated response, and the root of Q. */
static vs_status fit_unsaturated(vs_job *job, vs_matrix both, vs_matrix triangle,
                                 vs_fbf_model *model)
{
    const size_t k = model->k;
    VS_TRY(vs_qr_triangle(job, both, triangle));
    double *slopes = vs_at(triangle, 0, k);
    vs_back_substitute(triangle, k, slopes);
    model->slope_square = vs_dot(slopes, slopes, k);
    model->q = slopes[k] * slopes[k];
    return VS_OK;
}

/* With X' = Q R, the shortest slopes are Q (R')^-1 y. */
static vs_status fit_saturated(vs_job *job, vs_matrix both, vs_matrix triangle, vs_fbf_model *model)
{
    const vs_matrix y = vs_column(both, model->k);
    VS_TRY(vs_qr_triangle(job, vs_transposed(vs_part(both, 0, 0, both.rows, model->k)), triangle));
    VS_TRY(vs_solve_triangle(job, triangle, true, y));
    model->slope_square = vs_dot(y.data, y.data, y.rows);
    return VS_OK;
}

vs_status vs_fbf_measure(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                         vs_fbf_model *model)
{
    *model = (vs_fbf_model){.k = k, .degrees = data->degrees, .q = 1, .least = 1};
    if (k == 0)
        return VS_OK;
    const bool saturated = k >= data->degrees;
    const size_t rank = vs_least(k, data->degrees), side = saturated ? rank : rank + 1;
    const vs_matrix both = gather(job, data->z, columns, k);
    const vs_matrix triangle = vs_new_matrix(job, side, side);
    double *values = VS_NEW(job, double, rank);
    VS_TRY(vs_job_status(job));
    VS_TRY((saturated ? fit_saturated : fit_unsaturated)(job, both, triangle, model));
    VS_TRY(vs_singular_values(job, vs_part(triangle, 0, 0, rank, rank), values));

    model->q = saturated ? 0 : fmin(fmax(model->q, data->q_floor), 1);
    model->least = values[rank - 1] * values[rank - 1];
    for (size_t i = 0; i < rank; i++)
        model->log_det += 2 * log(values[i]);
    vs_free(job, both.data);
    vs_free(job, triangle.data);
    vs_free(job, values);
    return VS_OK;
}

vs_status vs_fbf_spans_rows(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                            bool *spans)
{
    const vs_matrix both = gather(job, data->z, columns, k);
    VS_TRY(vs_job_status(job));
    size_t rank = 0;
    for (size_t j = 0; j < k; j++)
        if (vs_square_below(both, rank, j) > data->min_pivot[columns[j]])
            VS_TRY(vs_reflect(job, both, rank++, j));
    *spans = rank == data->degrees;
    vs_free(job, both.data);
    return VS_OK;
}

double vs_fbf_log_constant(size_t degrees, size_t k)
{
    const double shape = vs_fbf_shape(degrees, k);
    return vs_log_beta((double)k / 2 + 0.25, shape) - vs_log_beta(0.25, shape);
}

double vs_fbf_log_bf(const vs_fbf_model *model)
{
    const double k = (double)model->k;
    if (model->k >= model->degrees)
        return -(model->log_det + (double)model->degrees * log(model->slope_square)) / 2;
    if (model->least == 0) /* singular to the last bit, though no pivot showed it */
        return -INFINITY;
    return (k * log(model->least) - model->log_det) / 2 -
           (k / 2 + 0.25) * log(model->q + model->least * model->slope_square) -
           vs_fbf_shape(model->degrees, model->k) * log(model->q) +
           vs_fbf_log_constant(model->degrees, model->k);
}

/* The posterior odds of t are those of u ~ Beta(k/2 + 1/4, shape), over this. */
static double odds_ratio(const vs_fbf_model *model)
{
    return 1 + model->least * model->slope_square / model->q;
}

void vs_fbf_t_moments(vs_isa isa, const vs_fbf_model *model, double *mean, double *mean_square)
{
    double means[VS_INTEGRALS] = {VS_FBF_SATURATED_T, VS_FBF_SATURATED_T_SQUARED};
    if (model->k < model->degrees) {
        double ratio[VS_INTEGRALS], power[VS_INTEGRALS];
        for (size_t i = 0; i < VS_INTEGRALS; i++) {
            ratio[i] = odds_ratio(model);
            power[i] = i == 0 ? 1 : 2;
        }
        VS_DISPATCH(isa, vs_fbf_t_powers)(model->degrees, model->k, ratio, power, means);
    }
    *mean = means[0];
    *mean_square = means[1];
}

double vs_fbf_draw_t(const vs_fbf_model *model, vs_random *random)
{
    const bool saturated = model->k >= model->degrees;
    const double below = vs_random_log_gamma(random, saturated ? 0.5 : (double)model->k / 2 + 0.25);
    const double above =
        vs_random_log_gamma(random, saturated ? 0.5 : vs_fbf_shape(model->degrees, model->k));
    return 1 / (1 + exp(above - below) * (saturated ? 1 : odds_ratio(model)));
}

vs_status vs_fbf_score(vs_fbf_scorer *scorer, size_t count, const size_t *const *columns,
                       const size_t *k, double *log_bf)
{
    return VS_DISPATCH(scorer->job->isa, vs_fbf_score_in_lanes)(scorer, count, columns, k, log_bf);
}
