/* What each term would add to a model's deviance, by the quadratic approximation at its estimate:
 * Rao's score statistic. A term of several columns gets the sum of theirs, and Cox's information is
 * taken row by row, so the figures only rank the terms. */
#include "base/vector.h"
#include "family/glm/products.h"
#include "family/glm/scratch.h"
#include "math/cholesky.h"

/* The iterate has room to watch one column more. */
static double score_statistic(vs_glm *self, size_t column, double *weighted)
{
    const vs_rows *rows = &self->data->rows;
    const vs_evaluation *at = &self->solver.at;
    vs_iterate *iterate = &self->iterates[0];
    const size_t count = iterate->count;
    iterate->watched = count;
    vs_watch_column(iterate, rows, rows->columns.k0 + column);

    const double *values = iterate->columns[count];
    vs_vec score = {0};
    for (size_t i = 0; i < rows->count; i += VS_LANES) {
        score += vs_load(values + i) * vs_load(at->residual + i);
        vs_store(weighted + i, vs_load(values + i) * vs_load(at->curvature + i));
    }
    double *products = iterate->work;
    const vs_column_list all = {iterate->columns, count + 1};
    VS_PER_ISA(vs_column_products)(all, weighted, rows->count, products);
    const double square = products[count];
    const double pivot = vs_cholesky_row(iterate->factor, count, products, square);
    const double least_pivot = VS_LEAST_PIVOT_SHARE * square + VS_NO_INFORMATION;
    return vs_sum(score) * vs_sum(score) / fmax(pivot, least_pivot);
}

/* Replaces the iterate's factor by that of its columns' Gram matrix at the last evaluation. */
static vs_status factorise_by_row(vs_glm *self)
{
    const vs_evaluation *at = &self->solver.at;
    vs_iterate *iterate = &self->iterates[0];
    const vs_column_list columns = {iterate->columns, iterate->count};
    memset(iterate->information, 0, vs_cholesky_start(iterate->count) * sizeof(double));
    VS_TRY(VS_PER_ISA(vs_add_weighted_gram)(self->job, columns, at->curvature, at->rows->count,
                                            iterate->information));
    iterate->factored = 0;
    VS_PER_ISA(vs_factorise)(iterate);
    return VS_OK;
}

vs_status VS_PER_ISA(vs_glm_screen)(void *scratch, vs_model model, double *promise)
{
    vs_glm *self = scratch;
    const vs_problem *problem = self->problem;
    if (!self->weighted_column)
        self->weighted_column = VS_NEW(self->job, double, self->data->rows.count);
    VS_TRY(vs_job_status(self->job));

    vs_glm_fit fit;
    VS_TRY(vs_glm_fit_model(self, model, (vs_model){0}, true, &fit));
    VS_TRY(VS_PER_ISA(vs_survey)(&self->solver, &self->iterates[0]));
    VS_TRY(factorise_by_row(self));
    for (size_t term = 0; term < problem->terms; term++) {
        double statistic = 0;
        for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
            statistic += score_statistic(self, j, self->weighted_column);
        promise[term] = (statistic - (double)vs_term_width(problem, term)) / 2;
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}
