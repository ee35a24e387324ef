#include "posterior/span.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"

static double *basis_column(const vs_span *span, size_t i)
{
    return span->basis + i * span->problem->z.rows;
}

static void subtract_multiple(double *restrict vector, double factor,
                              const double *restrict direction, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        vector[row] -= factor * direction[row];
}

/* One pass of modified Gram-Schmidt, against the basis from its column `first` on. Returns the
 * squared length that is left. */
static double project_out(const vs_span *span, size_t first, double *vector)
{
    const size_t rows = span->problem->z.rows;
    for (size_t i = first; i < span->rank; i++) {
        const double *direction = basis_column(span, i);
        subtract_multiple(vector, vs_dot(direction, vector, rows), direction, rows);
    }
    return vs_dot(vector, vector, rows);
}

static vs_status make_room(vs_span *span)
{
    if (span->rank < span->room)
        return VS_OK;
    const size_t room = 2 * span->room + 4;
    const size_t bytes = span->problem->z.rows * sizeof(double);
    double *basis = vs_grow(span->job, span->basis, span->rank, room, bytes);
    VS_TRY(vs_job_status(span->job));
    span->basis = basis;
    span->room = room;
    return VS_OK;
}

static vs_status add_column(vs_span *span, size_t column)
{
    const vs_matrix z = span->problem->z;
    if (span->rank == z.rows)
        return VS_OK;
    VS_TRY(make_room(span));
    double *next = basis_column(span, span->rank);
    memcpy(next, vs_at(z, 0, column), z.rows * sizeof *next);

    /* What is left of a column that lost most of its length is not quite orthogonal to the basis.
     * A second pass makes it so. */
    double pivot = project_out(span, 0, next);
    if (pivot < 0.5)
        pivot = project_out(span, 0, next);
    if (pivot <= span->problem->min_pivot[column])
        return VS_OK;

    const double scale = 1 / sqrt(pivot);
    for (size_t row = 0; row < z.rows; row++)
        next[row] *= scale;
    span->rank++;
    return VS_OK;
}

vs_status vs_span_add(vs_span *span, vs_term_list list)
{
    const size_t *first_column = span->problem->first_column;
    for (size_t i = 0; i < list.count; i++) {
        const size_t term = list.terms[i];
        for (size_t column = first_column[term]; column < first_column[term + 1]; column++) {
            VS_TRY(add_column(span, column));
            VS_TRY(vs_poll(span->job));
        }
    }
    return VS_OK;
}

double vs_span_square_inside(const vs_span *span, const double *vector)
{
    double square = 0;
    for (size_t i = 0; i < span->rank; i++) {
        const double along = vs_dot(basis_column(span, i), vector, span->problem->z.rows);
        square += along * along;
    }
    return square;
}

/* `residual` is the response with the basis before its column `first` projected out. */
static vs_span_fit fit_response(const vs_span *span, size_t first, double *residual)
{
    const double q = project_out(span, first, residual);
    return (vs_span_fit){span->rank, fmin(fmax(q, span->problem->q_floor), 1)};
}

vs_status vs_fit_additions(vs_job *job, const vs_problem *problem, vs_term_list base,
                           vs_term_list candidates, vs_span_fit *fits)
{
    const size_t rows = problem->z.rows;
    double *base_residual = VS_NEW(job, double, rows);
    double *residual = VS_NEW(job, double, rows);
    VS_TRY(vs_job_status(job));

    vs_span span = {.job = job, .problem = problem};
    VS_TRY(vs_span_add(&span, base));
    memcpy(base_residual, vs_at(problem->z, 0, vs_response_column(problem)), rows * sizeof(double));
    fits[0] = fit_response(&span, 0, base_residual);

    for (size_t i = 0; i < candidates.count; i++) {
        span.rank = fits[0].rank;
        VS_TRY(vs_span_add(&span, (vs_term_list){&candidates.terms[i], 1}));
        memcpy(residual, base_residual, rows * sizeof(double));
        fits[1 + i] = fit_response(&span, fits[0].rank, residual);
    }
    return VS_OK;
}

/* A column's coordinates on the basis from `first` on, and then its distance from the span, scaled
 * together to length 1. `work` is as long as a column of z. */
static void unit_coordinates(const vs_span *span, size_t first, size_t column, double *work,
                             double *coordinates)
{
    const vs_matrix z = span->problem->z;
    const size_t count = span->rank - first;
    memcpy(work, vs_at(z, 0, column), z.rows * sizeof *work);
    for (size_t i = 0; i < count; i++)
        coordinates[i] = vs_dot(basis_column(span, first + i), work, z.rows);
    coordinates[count] = sqrt(project_out(span, 0, work));

    const double length = sqrt(vs_dot(coordinates, coordinates, count + 1));
    for (size_t i = 0; length > 0 && i <= count; i++)
        coordinates[i] /= length;
}

vs_status vs_move_to_null_model(vs_job *job, const vs_problem *problem, vs_term_list moved,
                                vs_term_list kept, vs_matrix *z)
{
    vs_span span = {.job = job, .problem = problem};
    VS_TRY(vs_span_add(&span, moved));
    const size_t first = span.rank;
    VS_TRY(vs_span_add(&span, kept));

    const size_t rows = span.rank - first + 1;
    size_t columns = 1;
    for (size_t i = 0; i < kept.count; i++)
        columns += vs_term_width(problem, kept.terms[i]);
    *z = vs_packed(vs_alloc(job, columns, rows * sizeof(double)), rows, columns);
    double *work = VS_NEW(job, double, problem->z.rows);
    VS_TRY(vs_job_status(job));

    size_t filled = 0;
    for (size_t i = 0; i < kept.count; i++) {
        const size_t *run = problem->first_column + kept.terms[i];
        for (size_t column = run[0]; column < run[1]; column++) {
            unit_coordinates(&span, first, column, work, vs_at(*z, 0, filled++));
            VS_TRY(vs_poll(job));
        }
    }
    unit_coordinates(&span, first, vs_response_column(problem), work, vs_at(*z, 0, filled));
    return VS_OK;
}
