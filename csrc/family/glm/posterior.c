/* One model's posterior. Given g, its slopes are normal about s times their estimate, with s times
 * its covariance, where s = g / (1 + g). The null model's coefficients are refitted to the mean.
 *
 * Under separation there is no estimate, and near it that normal is poor. The posterior is then the
 * normal at the mode under the prior itself, Normal(0, g V0), where V0 is the slopes' covariance at
 * the null model.
 *
 * The work is done on *directions*: combinations of the model's columns that are orthonormal in z.
 * That takes care of overlapping terms, and of nearly collinear ones. */
#include <string.h>

#include "family/degrees.h"
#include "family/glm/negative_binomial.h"
#include "family/glm/products.h"
#include "family/glm/scratch.h"
#include "math/cholesky.h"
#include "math/dense.h"
#include "math/triangle.h"
#include "model/pseudo_inverse.h"

/* A model is near separation if, in some direction, it keeps less than this share of the null
 * model's information, and the linear predictor's standard error is above this in a typical row. */
static const double LEAST_INFORMATION_SHARE = 0.05;
static const double LARGEST_TYPICAL_ERROR = 0.5;

/* Empirical Bayes may give g = 0, and a huge g is no prior at all. */
static const double LEAST_G = 1e-12;
static const double MOST_G = 1e9;

enum { SQUARES = 5 };

/* The coefficients are the null model's and then the directions', and so are the squares' sides. */
typedef struct vs_glm_estimating {
    size_t room;
    size_t null_count;
    size_t rank;
    vs_matrix directions; /* by row */
    double *offset;       /* by row */
    double *memory;

    vs_matrix to_slopes;   /* from the directions' coefficients */
    vs_matrix null_factor; /* R, where R'R is the directions' information at the null model */
    vs_matrix root;        /* upper triangular U, where U U' is the coefficients' covariance */
    vs_matrix spare[2];
    double *estimate;
    double dispersion;
} estimating;

static vs_status make_room(vs_glm *self, size_t columns, size_t rank)
{
    vs_job *job = self->job;
    if (!self->estimating)
        self->estimating = VS_NEW(job, estimating, 1);
    VS_TRY(vs_job_status(job));
    estimating *work = self->estimating;
    const size_t rows = self->data->rows.count;
    work->null_count = vs_null_count(&self->data->rows);
    work->rank = rank;
    if (work->null_count + columns >= work->room) {
        work->room = work->null_count + columns + columns / 4 + 4;
        vs_free(job, work->offset);
        vs_free(job, work->memory);
        work->offset = vs_alloc(job, 1 + work->room - work->null_count, rows * sizeof(double));
        work->memory = vs_alloc(job, SQUARES * work->room + 1, work->room * sizeof(double));
        VS_TRY(vs_job_status(job));
    }

    const size_t side = work->null_count + rank;
    const size_t square = work->room * work->room;
    work->directions = vs_packed(work->offset + rows, rows, rank);
    work->to_slopes = vs_packed(work->memory, columns, rank);
    work->null_factor = vs_packed(work->memory + square, rank, rank);
    work->root = vs_packed(work->memory + 2 * square, side, side);
    work->spare[0] = vs_packed(work->memory + 3 * square, side, side);
    work->spare[1] = vs_packed(work->memory + 4 * square, side, side);
    work->estimate = work->memory + SQUARES * square;
    return VS_OK;
}

static void set_product(vs_isa isa, vs_matrix a, vs_matrix b, vs_matrix product)
{
    memset(product.data, 0, product.rows * product.columns * sizeof(double));
    VS_DISPATCH(isa, vs_add_product)(1, a, b, product);
}

/* Leaves the first iterate at the null model's finite estimate, with the directions. */
static vs_status find_directions(vs_glm *self)
{
    const vs_rows *rows = &self->data->rows;
    const vs_model_fit *fit = &self->rank;
    const estimating *work = self->estimating;
    vs_iterate *iterate = &self->iterates[0];
    VS_TRY(vs_pseudo_inverse(fit, work->to_slopes));
    VS_TRY(vs_start_at_null(self->job, rows, self->data->null.finite, fit->count, iterate));
    for (size_t j = 0; j < fit->count; j++)
        vs_watch_column(iterate, rows, rows->columns.k0 + fit->columns[j]);

    for (size_t i = 0; i < fit->rank; i++) {
        const size_t count = fit->rank == fit->count ? i + 1 : fit->count;
        const vs_column_list columns = {iterate->columns + work->null_count, count};
        VS_DISPATCH(self->job->isa, vs_combine_columns)
        (columns, vs_at(work->to_slopes, 0, i), NULL, rows->count, vs_at(work->directions, 0, i));
        VS_TRY(vs_poll(self->job));
    }
    for (size_t i = 0; i < fit->rank; i++) {
        const double *direction = vs_at(work->directions, 0, i);
        iterate->columns[work->null_count + i] = direction;
        iterate->extent[work->null_count + i] = vs_extent_of(direction, rows->count);
    }
    iterate->count = work->null_count + fit->rank;
    iterate->watched = iterate->count;
    return VS_OK;
}

/* The trailing block of the upper triangle R, where R'R is the iterate's information. */
static void copy_factor(const vs_iterate *iterate, vs_matrix upper)
{
    const size_t first = iterate->count - upper.rows;
    for (size_t i = 0; i < upper.rows; i++) {
        const double reciprocal = iterate->factor[vs_cholesky_start(first + i) + first + i];
        const double diagonal = 1 / sqrt(reciprocal);
        for (size_t j = 0; j < upper.rows; j++) {
            const double *multipliers = iterate->factor + vs_cholesky_start(first + j) + first;
            *vs_at(upper, i, j) = j > i ? diagonal * multipliers[i] : 0;
        }
        *vs_at(upper, i, i) = diagonal;
    }
}

/* Also gives the sum of the rows' curvatures there. */
static vs_status find_null_information(vs_glm *self, double *total_curvature)
{
    vs_iterate *iterate = &self->iterates[0];
    VS_TRY(VS_DISPATCH(self->job->isa, vs_survey)(&self->solver, iterate));
    VS_DISPATCH(self->job->isa, vs_factorise)(iterate);
    copy_factor(iterate, self->estimating->null_factor);
    *total_curvature = vs_total_of(self->solver.at.curvature, self->data->rows.count);
    return VS_OK;
}

/* Rotates pairs of a square root's columns until it is upper triangular. */
static void triangularise(vs_matrix root)
{
    for (size_t i = root.rows; i-- > 1;)
        for (size_t j = 0; j < i; j++) {
            if (*vs_at(root, i, j) == 0)
                continue;
            const double length = hypot(*vs_at(root, i, i), *vs_at(root, i, j));
            const double cosine = *vs_at(root, i, i) / length;
            const double sine = *vs_at(root, i, j) / length;
            for (size_t row = 0; row <= i; row++) {
                const double kept = *vs_at(root, row, i);
                *vs_at(root, row, i) = cosine * kept + sine * *vs_at(root, row, j);
                *vs_at(root, row, j) = cosine * *vs_at(root, row, j) - sine * kept;
            }
            *vs_at(root, i, j) = 0;
        }
}

static vs_status adopt_maximum(vs_glm *self)
{
    estimating *work = self->estimating;
    vs_careful_fit *fit = &self->careful;
    VS_TRY(vs_settle(&self->solver, &fit->iterate));
    vs_careful_coefficients(fit, work->estimate);
    work->dispersion = fit->iterate.dispersion;
    copy_factor(&fit->iterate, work->spare[0]);
    vs_invert_upper(self->job->isa, work->spare[0], work->spare[1]);
    set_product(self->job->isa, fit->transform, work->spare[1], work->root);
    triangularise(work->root);
    return VS_OK;
}

static vs_matrix slopes_root(const estimating *work)
{
    return vs_part(work->root, work->null_count, work->null_count, work->rank, work->rank);
}

/* With the directions' root U, the shares of information that they keep are the reciprocals of the
 * eigenvalues of (R U)'(R U). All are above `least` if I - least (R U)'(R U) is positive definite.
 */
static bool keeps_information(vs_isa isa, const estimating *work, double least)
{
    const vs_matrix scaled = vs_packed(work->spare[0].data, work->rank, work->rank);
    const vs_matrix rest = vs_packed(work->spare[1].data, work->rank, work->rank);
    set_product(isa, work->null_factor, slopes_root(work), scaled);
    memset(rest.data, 0, work->rank * work->rank * sizeof(double));
    for (size_t i = 0; i < work->rank; i++)
        *vs_at(rest, i, i) = 1;
    VS_DISPATCH(isa, vs_add_cross_product)(-least, scaled, scaled, rest);
    return vs_cholesky(isa, rest, 0) == work->rank;
}

/* BIC and AIC have no g, and take that of unit information. */
static double typical_g(const vs_g_prior *prior, const vs_shrinkage *shrinkage)
{
    const double g = shrinkage->mean > 0 ? 1 / shrinkage->mean - 1 : (double)prior->n;
    return fmin(fmax(g, LEAST_G), MOST_G);
}

static vs_status adopt_mode(vs_glm *self, double g)
{
    estimating *work = self->estimating;
    vs_iterate *iterate = &self->iterates[0];
    double *penalty = work->spare[0].data;
    memset(penalty, 0, vs_cholesky_start(iterate->count) * sizeof *penalty);
    if (self->data->null.penalty)
        memcpy(penalty, self->data->null.penalty,
               vs_cholesky_start(work->null_count) * sizeof *penalty);
    for (size_t i = 0; i < work->rank; i++) {
        double *row = penalty + vs_cholesky_start(work->null_count + i) + work->null_count;
        for (size_t j = 0; j <= i; j++)
            for (size_t m = 0; m <= j; m++)
                row[j] += *vs_at(work->null_factor, m, i) * *vs_at(work->null_factor, m, j) / g;
    }

    VS_TRY(vs_find_mode(&self->solver, penalty, iterate));
    memcpy(work->estimate, iterate->coefficients, iterate->count * sizeof(double));
    work->dispersion = iterate->dispersion;
    copy_factor(iterate, work->spare[0]);
    vs_invert_upper(self->job->isa, work->spare[0], work->root);
    return VS_OK;
}

/* Replaces the null model's part of the estimate by its maximum, given `kept` of the slopes. */
static vs_status refit_null(vs_glm *self, double kept)
{
    const vs_rows *rows = &self->data->rows;
    estimating *work = self->estimating;
    vs_iterate *iterate = &self->iterates[0];
    double *slopes = work->spare[0].data;
    for (size_t i = 0; i < work->rank; i++)
        slopes[i] = kept * work->estimate[work->null_count + i];
    const vs_column_list directions = {iterate->columns + work->null_count, work->rank};
    VS_DISPATCH(self->job->isa, vs_combine_columns)
    (directions, slopes, rows->offset, rows->count, work->offset);

    iterate->count = work->null_count;
    for (size_t j = 0; j < work->null_count; j++)
        iterate->coefficients[j] += kept * (work->estimate[j] - iterate->coefficients[j]);
    iterate->dispersion = work->dispersion;
    self->solver.offset = work->offset;
    VS_TRY(vs_fit_carefully(&self->solver, iterate, &self->careful));
    self->solver.offset = rows->offset;
    vs_careful_coefficients(&self->careful, work->estimate);
    work->dispersion = self->careful.iterate.dispersion + self->careful.iterate.dispersion_step;
    return VS_OK;
}

/* The errors' SD is 1 on the scale of the linear predictor, and z divides that by its length. */
static void fill_slopes(const vs_glm *self, vs_member *member)
{
    const estimating *work = self->estimating;
    const double sigma = 1 / self->data->response_length;
    member->degrees = vs_model_degrees(self->problem, work->rank);
    member->q = sigma * sigma * member->degrees;
    member->triangular = work->rank == work->to_slopes.rows;
    member->basis.columns = work->rank;
    set_product(self->job->isa, work->to_slopes, slopes_root(work), member->basis);
    for (size_t i = 0; i < work->rank; i++) {
        member->score[i] = sigma * work->estimate[work->null_count + i];
        member->share[i] = 1;
    }
    vs_solve_upper(self->job->isa, slopes_root(work), vs_packed(member->score, work->rank, 1));
}

static void fill_null_part(const vs_glm *self, double kept, vs_member *member)
{
    const vs_glm_data *data = self->data;
    const estimating *work = self->estimating;
    vs_null_part *null = &member->null;
    const size_t k0 = data->rows.columns.k0;
    const size_t first = vs_first_null_column(&data->rows);
    null->lean.columns = work->rank;
    memset(null->lean.data, 0, k0 * work->rank * sizeof(double));
    memset(null->root.data, 0, k0 * k0 * sizeof(double));
    for (size_t j = 0; j < k0; j++)
        null->shift[j] = -data->null_origin[j];

    for (size_t j = 0; j < work->null_count; j++) {
        null->shift[first + j] += work->estimate[j];
        for (size_t i = j; i < work->null_count; i++)
            *vs_at(null->root, first + j, first + i) = *vs_at(work->root, j, i);
        for (size_t i = 0; i < work->rank; i++) {
            const double lean = data->response_length * *vs_at(work->root, j, work->null_count + i);
            *vs_at(null->lean, first + j, i) = lean;
            null->shift[first + j] -= lean * kept * member->score[i];
        }
    }
    if (data->rows.likelihood->has_dispersion)
        null->alpha = vs_alpha_of(&data->rows, work->dispersion);
}

/* A direction has the rounding errors of the columns that cancel in it. */
static vs_status fit_directions(vs_glm *self)
{
    const estimating *work = self->estimating;
    const vs_standard_columns *columns = &self->data->rows.columns;
    vs_iterate start = self->iterates[0];
    start.magnitude = work->spare[0].data;
    memcpy(start.magnitude, start.extent, work->null_count * sizeof(double));
    for (size_t i = 0; i < work->rank; i++) {
        double magnitude = 0;
        for (size_t j = 0; j < self->rank.count; j++) {
            const double extent = columns->extent[columns->k0 + self->rank.columns[j]];
            magnitude += fabs(*vs_at(work->to_slopes, j, i)) * extent;
        }
        start.magnitude[work->null_count + i] = magnitude;
    }
    return vs_fit_carefully(&self->solver, &start, &self->careful);
}

static vs_status estimate(vs_glm *self, vs_shrinkage *shrinkage)
{
    const vs_glm_data *data = self->data;
    const estimating *work = self->estimating;
    double total_curvature = 0;
    VS_TRY(find_null_information(self, &total_curvature));
    VS_TRY(fit_directions(self));
    const double deviance = 2 * fmax(data->null.least_loss - self->careful.iterate.least_loss, 0);
    VS_TRY(vs_find_g_shrinkage(data->prior, work->rank, vs_q_of_deviance(deviance), shrinkage));

    if (!self->careful.iterate.is_separated && !data->null.penalty) {
        VS_TRY(adopt_maximum(self));
        const double by_error =
            1 / (total_curvature * LARGEST_TYPICAL_ERROR * LARGEST_TYPICAL_ERROR);
        if (keeps_information(self->job->isa, work, fmin(LEAST_INFORMATION_SHARE, by_error)))
            return shrinkage->mean > 0 ? refit_null(self, 1 - shrinkage->mean) : VS_OK;
    }

    /* The mode has been shrunk already. */
    VS_TRY(adopt_mode(self, typical_g(data->prior, shrinkage)));
    shrinkage->count = 0;
    vs_add_shrinkage(shrinkage, 0, 0);
    return vs_normalise_shrinkage(shrinkage);
}

vs_status vs_glm_posterior(void *scratch, vs_model model, vs_member *member,
                           vs_shrinkage *shrinkage)
{
    vs_glm *self = scratch;
    VS_TRY(vs_fit_model(&self->rank, model.terms, model.size));
    VS_TRY(make_room(self, self->rank.count, self->rank.rank));
    VS_TRY(find_directions(self));

    self->solver.tolerance = VS_ESTIMATE_TOLERANCE;
    VS_TRY(estimate(self, shrinkage));
    self->solver.tolerance = VS_SCORE_TOLERANCE;

    fill_slopes(self, member);
    fill_null_part(self, 1 - shrinkage->mean, member);
    return VS_OK;
}
