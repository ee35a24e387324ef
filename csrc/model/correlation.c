#include "model/correlation.h"

#include <math.h>
#include <string.h>

#include "math/dense.h"
#include "math/linear.h"

/* A column of unit length adds no direction if less than this is left of it. */
static const double LEAST_REMAINDER = 1e-7;

vs_status vs_start_correlations(vs_job *job, const vs_problem *problem, vs_correlations *self)
{
    *self = (vs_correlations){job, problem, VS_NEW(job, vs_matrix, problem->terms)};
    return vs_job_status(job);
}

static double dot(vs_isa isa, vs_matrix a, vs_matrix b)
{
    double sum = 0;
    VS_DISPATCH(isa, vs_add_cross_product)(1, a, b, vs_packed(&sum, 1, 1));
    return sum;
}

/* Takes from `column` its projection on `basis`. `weights` is scratch, one for each direction. */
static void project_out(vs_isa isa, vs_matrix basis, vs_matrix column, double *weights)
{
    const vs_matrix along = vs_packed(weights, basis.columns, 1);
    memset(weights, 0, basis.columns * sizeof *weights);
    VS_DISPATCH(isa, vs_add_cross_product)(1, basis, column, along);
    VS_DISPATCH(isa, vs_add_product)(-1, basis, along, column);
}

/* Gram-Schmidt, with each projection done twice, which keeps the result orthogonal to rounding. */
static vs_status orthonormalise(vs_job *job, vs_matrix columns, vs_matrix *result)
{
    double *values = VS_NEW(job, double, columns.rows *columns.columns);
    double *weights = VS_NEW(job, double, columns.columns);
    VS_TRY(vs_job_status(job));
    vs_matrix basis = vs_packed(values, columns.rows, 0);
    for (size_t j = 0; j < columns.columns; j++) {
        const vs_matrix next = vs_column(basis, basis.columns);
        memcpy(next.data, vs_at(columns, 0, j), columns.rows * sizeof *values);
        if (basis.columns > 0) {
            project_out(job->isa, basis, next, weights);
            project_out(job->isa, basis, next, weights);
        }
        const double length = sqrt(dot(job->isa, next, next));
        if (length > LEAST_REMAINDER) {
            for (size_t i = 0; i < next.rows; i++)
                next.data[i] /= length;
            basis.columns++;
        }
        VS_TRY(vs_poll(job));
    }
    vs_free(job, weights);
    *result = basis;
    return VS_OK;
}

static vs_status find_basis(vs_correlations *self, size_t term)
{
    if (self->bases[term].data)
        return VS_OK;
    const vs_problem *problem = self->problem;
    const vs_matrix columns = vs_part(problem->z, 0, problem->first_column[term], problem->z.rows,
                                      vs_term_width(problem, term));
    if (columns.columns > 1)
        return orthonormalise(self->job, columns, &self->bases[term]);
    self->bases[term] = columns;
    return VS_OK;
}

/* The largest singular value of a' b (Bjorck and Golub, 1973). */
static vs_status canonical_correlation(vs_job *job, vs_matrix a, vs_matrix b, double *correlation)
{
    const size_t cells = a.columns * b.columns;
    const size_t rank = vs_least(a.columns, b.columns);
    double *space = VS_NEW(job, double, cells + rank);
    VS_TRY(vs_job_status(job));
    const vs_matrix cosines = vs_packed(space, a.columns, b.columns);
    double *singular_values = space + cells;
    VS_TRY(vs_multiply(job, vs_transposed(a), b, cosines));
    VS_TRY(vs_singular_values(job, cosines, singular_values));
    *correlation = singular_values[0];
    vs_free(job, space);
    return VS_OK;
}

vs_status vs_term_correlation(vs_correlations *self, size_t a, size_t b, double *correlation)
{
    VS_TRY(find_basis(self, a));
    VS_TRY(find_basis(self, b));
    const vs_matrix first = self->bases[a];
    const vs_matrix second = self->bases[b];
    double found = 0;
    if (first.columns == 1 && second.columns == 1)
        found = fabs(dot(self->job->isa, first, second));
    else if (first.columns > 0 && second.columns > 0)
        VS_TRY(canonical_correlation(self->job, first, second, &found));
    *correlation = fmin(found, 1);
    return vs_poll(self->job);
}
