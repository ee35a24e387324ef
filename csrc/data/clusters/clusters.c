#include "data/clusters/clusters.h"

#include <math.h>
#include <string.h>

#include "data/clusters/steady.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"
#include "math/triangle.h"

/* The null model may have more columns than there are clusters. This share of the variance under
 * independence keeps its covariance invertible. */
static const double LEAST_VARIANCE_SHARE = 1e-6;

/* The response has length 1 throughout. */
typedef struct {
    vs_job *job;
    const vs_clustered_data *given;
    size_t k0, rank;
    size_t *basis;         /* the independent candidates */
    vs_matrix coordinates; /* z, rotated so that the basis is a triangle in its first rows */
    double variance;       /* of an error of weight 1 */
    vs_jackknife jackknife;
} reducer;

static vs_status find_basis(reducer *self)
{
    const vs_reduction *reduction = self->given->reduction;
    const vs_matrix z = reduction->z;
    const size_t candidates = z.columns - 1;
    bool *is_dependent = VS_NEW(self->job, bool, candidates);
    self->basis = VS_NEW(self->job, size_t, candidates);
    self->coordinates = vs_new_matrix(self->job, z.rows, z.columns);
    VS_TRY(vs_job_status(self->job));
    memcpy(self->coordinates.data, z.data, z.rows * z.columns * sizeof(double));
    for (size_t i = 0; i < reduction->rank.count; i++)
        is_dependent[reduction->rank.dependencies[i].column] = true;
    for (size_t j = 0; j < candidates; j++)
        if (reduction->length[j] > 0 && !is_dependent[j]) {
            VS_TRY(vs_reflect(self->job, self->coordinates, self->rank, j));
            self->basis[self->rank++] = j;
        }

    const size_t rows = self->given->data->rows - self->given->absorbed_rank;
    if (self->given->clusters.count < self->rank + 2 || rows <= self->k0 + self->rank)
        return vs_fail(self->job, "there are too few clusters or rows");
    const double left = vs_square_below(self->coordinates, self->rank, candidates);
    if (left <= reduction->q_floor)
        return vs_fail(self->job, "the model of all the terms fits every row exactly, so there are "
                                  "no errors for the clusters to share");
    const double length = reduction->length[candidates];
    self->variance = self->given->has_unit_variance ? 1 / length / length
                                                    : left / (double)(rows - self->k0 - self->rank);
    return VS_OK;
}

/* The R of the full model's columns, with theta and the response's length in one more. */
static void fill_triangle(const reducer *self, vs_matrix triangle)
{
    const vs_reduction *reduction = self->given->reduction;
    const size_t k0 = self->k0;
    const size_t response = reduction->z.columns - 1;
    for (size_t j = 0; j < k0; j++)
        memcpy(vs_at(triangle, 0, j), vs_at(reduction->null_factor, 0, j),
               (j + 1) * sizeof(double));
    for (size_t place = 0; place <= self->rank; place++) {
        const size_t j = place < self->rank ? self->basis[place] : response;
        double *column = vs_at(triangle, 0, k0 + place);
        memcpy(column, vs_at(reduction->projection, 0, j), k0 * sizeof(double));
        for (size_t i = 0; i < vs_least(place + 1, self->rank); i++)
            column[k0 + i] = *vs_at(self->coordinates, i, j) * reduction->length[j];
    }
    *vs_at(triangle, k0 + self->rank, k0 + self->rank) = reduction->length[response];
}

static vs_status invert(vs_job *job, vs_matrix triangle, vs_matrix *inverse)
{
    *inverse = vs_new_matrix(job, triangle.rows, triangle.rows);
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j < triangle.rows; j++)
        *vs_at(*inverse, j, j) = 1;
    return vs_solve_triangle(job, triangle, false, *inverse);
}

static vs_status run_jackknife(reducer *self)
{
    const vs_data *data = self->given->data;
    const vs_reduction *reduction = self->given->reduction;
    const size_t width = self->k0 + self->rank;
    vs_matrix *columns = VS_NEW(self->job, vs_matrix, width);
    double *centre = VS_NEW(self->job, double, width);
    const vs_matrix triangle = vs_new_matrix(self->job, width + 1, width + 1);
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 1; j <= width; j++) {
        size_t source = data->fixed + data->candidates;
        if (j < self->k0)
            source = reduction->kept_fixed[j - 1];
        else if (j < width)
            source = data->fixed + self->basis[j - self->k0];
        columns[j - 1] = data->columns[source];
        centre[j - 1] = reduction->centre[source];
    }
    vs_full_model model = {.rows = data->rows,
                           .weights = data->weights,
                           .columns = columns,
                           .centre = centre,
                           .k0 = self->k0,
                           .rank = self->rank,
                           .theta = vs_at(self->coordinates, 0, data->candidates)};
    fill_triangle(self, triangle);
    VS_TRY(invert(self->job, triangle, &model.whitening));
    const vs_clusters clusters = self->given->clusters;
    const bool needs_steadying = clusters.count < VS_AMPLE_CLUSTERS * self->rank;
    return vs_run_jackknife(self->job, &model, clusters, needs_steadying, &self->jackknife);
}

static void scale_matrix(vs_matrix matrix, double factor)
{
    for (size_t j = 0; matrix.data && j < matrix.columns; j++)
        for (size_t i = 0; i < matrix.rows; i++)
            *vs_at(matrix, i, j) *= factor;
}

/* The jackknife held the absorbed effects still. That is exact for a level within one cluster,
 * which leaves with it. The other levels have shrunk the residuals by their leverage, and its mean
 * undoes that, to first order. A nested level also makes its residuals add up to 0,
 * so they say nothing of the intercept. */
static void allow_for_absorbed(const reducer *self)
{
    const vs_clustered_data *given = self->given;
    const size_t all = given->absorbed_rank + 1;
    const size_t nested = vs_least(given->nested_levels > 0 ? given->nested_levels : 1, all);
    const double leverage = (double)(all - nested) / (double)(given->data->rows - nested);
    const double factor = 1 / (1 - leverage);
    scale_matrix(self->jackknife.changes, factor);
    scale_matrix(self->jackknife.covariance, factor * factor);
    double *lone_intercept = vs_at(self->jackknife.lone, 0, 0);
    if (given->nested_levels > 0)
        *lone_intercept =
            fmax(*lone_intercept, fmin((double)nested / (double)given->clusters.count, 1));
}

static vs_matrix copy_of(vs_job *job, vs_matrix from)
{
    const vs_matrix copy = vs_new_matrix(job, from.rows, from.columns);
    if (copy.data)
        (void)vs_copy_matrix(job, from, copy); /* the job keeps a failure */
    return copy;
}

static vs_status factorise(vs_job *job, vs_matrix covariance)
{
    enum { STEP = 64 };
    for (size_t done = 0; done < covariance.rows; done += STEP) {
        const size_t end = vs_least(done + STEP, covariance.rows);
        if (vs_cholesky(job->isa, vs_part(covariance, 0, 0, covariance.rows, end), done) < end)
            return vs_fail(job, "the clusters' covariance is singular, since too few of them have "
                                "errors that bear on the terms");
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* Column j of `contrasts` takes theta to the slope of the basis's column j. */
static vs_status find_contrasts(const reducer *self, vs_matrix *contrasts)
{
    const vs_matrix triangle = vs_new_matrix(self->job, self->rank, self->rank);
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; j < self->rank; j++)
        memcpy(vs_at(triangle, 0, j), vs_at(self->coordinates, 0, self->basis[j]),
               self->rank * sizeof(double));
    vs_matrix inverse;
    VS_TRY(invert(self->job, triangle, &inverse));
    *contrasts = copy_of(self->job, vs_transposed(inverse));
    return vs_job_status(self->job);
}

/* Along a lone direction the estimate is its own error, and so it is no evidence for a term. */
static vs_status add_lone_variance(const reducer *self, vs_matrix contrasts, vs_matrix covariance,
                                   bool *is_lone)
{
    const size_t rank = self->rank;
    const vs_matrix lone = vs_part(self->jackknife.lone, self->k0, self->k0, rank, rank);
    const vs_matrix excess = vs_new_matrix(self->job, rank, rank);
    const vs_matrix product = vs_new_matrix(self->job, rank, rank);
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; j < rank; j++)
        for (size_t i = 0; i < rank; i++) {
            *vs_at(excess, i, j) = *vs_at(lone, i, j) - *vs_at(covariance, i, j);
            *vs_at(covariance, i, j) += *vs_at(lone, i, j);
        }
    VS_TRY(vs_multiply(self->job, excess, contrasts, product));
    for (size_t j = 0; j < rank; j++)
        is_lone[self->basis[j]] = vs_dot(vs_at(contrasts, 0, j), vs_at(product, 0, j), rank) > 0;
    return VS_OK;
}

/* Cholesky's factor of the covariance of the candidates' theta. */
static vs_status factor_covariance(const reducer *self, vs_matrix *covariance, bool *is_lone)
{
    const size_t k0 = self->k0;
    const size_t rank = self->rank;
    size_t *term_of = VS_NEW(self->job, size_t, rank);
    *covariance = copy_of(self->job, vs_part(self->jackknife.covariance, k0, k0, rank, rank));
    vs_matrix contrasts;
    VS_TRY(find_contrasts(self, &contrasts));
    for (size_t j = 0; j < rank; j++)
        term_of[j] = self->given->term_of[self->basis[j]];
    const vs_matrix changes = self->jackknife.changes;
    if (changes.data)
        VS_TRY(vs_steady_covariance(self->job, vs_part(changes, k0, 0, rank, changes.columns),
                                    contrasts, term_of, *covariance));
    VS_TRY(add_lone_variance(self, contrasts, *covariance, is_lone));
    return factorise(self->job, *covariance);
}

static vs_status reduce_candidates(const reducer *self, vs_clustered *result)
{
    const size_t rank = self->rank;
    const size_t response = self->coordinates.columns - 1;
    const vs_matrix whitened =
        copy_of(self->job, vs_part(self->coordinates, 0, 0, rank, response + 1));
    result->z = vs_new_matrix(self->job, rank + 1, response + 1);
    result->length = VS_NEW(self->job, double, response + 1);
    result->is_lone = VS_NEW(self->job, bool, response);
    VS_TRY(vs_job_status(self->job));
    if (rank > 0) {
        vs_matrix factor;
        VS_TRY(factor_covariance(self, &factor, result->is_lone));
        VS_TRY(vs_solve_triangle(self->job, factor, true, whitened));
    }
    *vs_at(result->z, rank, response) = sqrt((double)(self->given->clusters.count - 1 - rank));
    for (size_t j = 0; j <= response; j++) {
        double *column = vs_at(result->z, 0, j);
        memcpy(column, vs_at(whitened, 0, j), rank * sizeof(double));
        const double length = sqrt(vs_dot(column, column, rank + 1));
        for (size_t i = 0; length > 0 && i <= rank; i++)
            column[i] /= length;
        result->length[j] = length * sqrt(self->variance) * self->given->reduction->length[j];
    }
    return VS_OK;
}

/* Given the slopes, the null model keeps its least squares, with the jackknife's covariance C in
 * place of variance I. So its rows of the reduction are multiplied by the K with K'K = variance /
 * C. A lone direction can only have the variance that independent errors would give it. */
static vs_status reduce_null_model(const reducer *self, vs_clustered *result)
{
    vs_job *job = self->job;
    const size_t k0 = self->k0;
    const vs_reduction *reduction = self->given->reduction;
    const vs_matrix relative = vs_new_matrix(job, k0, k0);
    result->null_factor = vs_new_matrix(job, k0, k0);
    result->projection = vs_new_matrix(job, k0, reduction->projection.columns);
    VS_TRY(vs_job_status(job));
    double lone_directions = 0;
    for (size_t j = 0; j < k0; j++) {
        for (size_t i = 0; i < k0; i++)
            *vs_at(relative, i, j) = *vs_at(self->jackknife.covariance, i, j) / self->variance +
                                     *vs_at(self->jackknife.lone, i, j);
        *vs_at(relative, j, j) += LEAST_VARIANCE_SHARE;
        lone_directions += *vs_at(self->jackknife.lone, j, j);
    }
    result->has_lone_null = lone_directions > 0.5;

    vs_matrix inverse;
    VS_TRY(factorise(job, relative));
    VS_TRY(invert(job, relative, &inverse));
    VS_TRY(vs_multiply(job, inverse, vs_transposed(inverse), relative));
    VS_TRY(factorise(job, relative));
    VS_TRY(vs_multiply(job, relative, reduction->null_factor, result->null_factor));
    return vs_multiply(job, relative, reduction->projection, result->projection);
}

static vs_status keep_row_z(const reducer *self, vs_clustered *result)
{
    const size_t rank = self->rank;
    const size_t response = self->coordinates.columns - 1;
    result->row_z = copy_of(self->job, vs_part(self->coordinates, 0, 0, rank + 1, response + 1));
    VS_TRY(vs_job_status(self->job));
    for (size_t j = 0; j < response; j++)
        *vs_at(result->row_z, rank, j) = 0;
    *vs_at(result->row_z, rank, response) =
        sqrt(vs_square_below(self->coordinates, rank, response));
    return VS_OK;
}

vs_status vs_reduce_clusters(vs_job *job, const vs_clustered_data *given, vs_clustered *result)
{
    reducer self = {.job = job, .given = given, .k0 = given->reduction->k0};
    VS_TRY(find_basis(&self));
    VS_TRY(run_jackknife(&self));
    if (given->absorbed_rank > 0)
        allow_for_absorbed(&self);
    VS_TRY(reduce_candidates(&self, result));
    VS_TRY(keep_row_z(&self, result));
    return reduce_null_model(&self, result);
}
