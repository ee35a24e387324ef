#include "family/glm/null_model.h"

#include <math.h>
#include <string.h>

#include "family/glm/products.h"
#include "math/cholesky.h"

/* Under the weak prior, a column's effect has about this SD for each SD of the column. */
static const double WEAK_PRIOR_SD = 2.5;

/* Of the mean weight. A row whose curvature underflows must still count towards a model's rank. */
static const double LEAST_WEIGHT_SHARE = 1e-7;

vs_status vs_start_at_null(vs_job *job, const vs_rows *rows, vs_null_estimate estimate, size_t more,
                           vs_iterate *iterate)
{
    const size_t count = vs_null_count(rows);
    VS_TRY(vs_iterate_reserve(job, iterate, count + more));
    iterate->watched = 0;
    for (size_t j = 0; j < count; j++) {
        vs_watch_column(iterate, rows, vs_first_null_column(rows) + j);
        iterate->coefficients[j] = estimate.coefficients[j];
    }
    iterate->count = count;
    iterate->dispersion = estimate.dispersion;
    return VS_OK;
}

/* The intercept that makes the mean predictor 0: even odds, or counts at their geometric mean. */
static void guess(const vs_rows *rows, vs_null_estimate *estimate)
{
    estimate->dispersion = rows->likelihood->has_dispersion ? 1 : 0;
    if (!rows->likelihood->has_intercept)
        return;
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++)
        sum += rows->weight[i] * rows->offset[i];
    const double mean_offset = sum / vs_total_of(rows->weight, rows->count);
    estimate->coefficients[0] = -mean_offset / rows->columns.values.data[0];
}

/* The columns' covariance, over the prior's variance. That leaves the intercept free. */
static vs_status find_weak_prior(vs_job *job, const vs_rows *rows, const vs_iterate *iterate,
                                 double *penalty)
{
    const vs_column_list columns = {iterate->columns, iterate->count};
    const double total = vs_total_of(rows->weight, rows->count);
    double *sums = iterate->work;
    VS_DISPATCH(job->isa, vs_column_products)(columns, rows->weight, rows->count, sums);
    VS_TRY(VS_DISPATCH(job->isa, vs_add_weighted_gram)(job, columns, rows->weight, rows->count,
                                                       penalty));
    for (size_t i = 0; i < columns.count; i++)
        for (size_t j = 0; j <= i; j++, penalty++) {
            const double covariance = (*penalty - sums[i] * sums[j] / total) / total;
            *penalty = covariance / (WEAK_PRIOR_SD * WEAK_PRIOR_SD);
        }
    return VS_OK;
}

static vs_status fit_under_weak_prior(vs_solver *solver, vs_iterate *iterate, vs_null_model *null)
{
    vs_job *job = solver->at.job;
    null->penalty = VS_NEW(job, double, vs_cholesky_start(iterate->count));
    null->finite.coefficients = VS_NEW(job, double, iterate->count);
    VS_TRY(vs_job_status(job));
    VS_TRY(find_weak_prior(job, solver->at.rows, iterate, null->penalty));
    VS_TRY(vs_find_mode(solver, null->penalty, iterate));
    memcpy(null->finite.coefficients, iterate->coefficients, iterate->count * sizeof(double));
    null->finite.dispersion = iterate->dispersion;
    return VS_OK;
}

vs_status vs_fit_null_model(vs_job *job, const vs_rows *rows, vs_null_model *null)
{
    *null = (vs_null_model){.best.coefficients = VS_NEW(job, double, vs_null_count(rows))};
    vs_solver solver;
    VS_TRY(vs_solver_start(job, rows, &solver));
    solver.tolerance = VS_ESTIMATE_TOLERANCE;

    vs_iterate start = {0};
    vs_careful_fit fit = {0};
    guess(rows, &null->best);
    VS_TRY(vs_start_at_null(job, rows, null->best, 0, &start));
    VS_TRY(vs_fit_carefully(&solver, &start, &fit));
    vs_careful_coefficients(&fit, null->best.coefficients);
    null->best.dispersion = fit.iterate.dispersion;
    null->least_loss = fit.iterate.least_loss;
    null->finite = null->best;
    return fit.iterate.is_separated ? fit_under_weak_prior(&solver, &start, null) : VS_OK;
}

vs_status vs_working_problem(vs_job *job, const vs_rows *rows, const vs_null_model *null,
                             size_t count, double *weights, double *response)
{
    vs_solver solver;
    vs_iterate iterate = {0};
    VS_TRY(vs_solver_start(job, rows, &solver));
    VS_TRY(vs_start_at_null(job, rows, null->finite, 0, &iterate));
    VS_TRY(VS_DISPATCH(job->isa, vs_survey)(&solver, &iterate));

    double *fitted = VS_NEW(job, double, rows->count);
    VS_TRY(vs_job_status(job));
    const vs_evaluation *at = &solver.at;
    const vs_column_list columns = {iterate.columns, iterate.count};
    VS_DISPATCH(job->isa, vs_combine_columns)
    (columns, iterate.coefficients, NULL, rows->count, fitted);
    const double least = LEAST_WEIGHT_SHARE * vs_total_of(at->curvature, count) / (double)count;
    for (size_t i = 0; i < count; i++) {
        weights[i] = fmax(at->curvature[i], least);
        response[i] = fitted[i] + at->residual[i] / weights[i];
    }
    return VS_OK;
}
