#include "data/clusters/steady.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "math/eigen.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/linear.h"

enum { FOLDS = 10 };

/* Of the largest. The eigenvectors of smaller eigenvalues are arbitrary. */
static const double NO_EIGENVALUE = 1e-11;

typedef struct {
    double square;
    size_t cluster;
} sized;

static int by_size(const void *first, const void *second)
{
    const sized *a = first;
    const sized *b = second;
    if (a->square != b->square)
        return a->square < b->square ? -1 : 1;
    return a->cluster < b->cluster ? -1 : 1;
}

/* Dealing the clusters by the size of their changes makes the folds alike, and independent of the
 * clusters' names and of the order of the rows. */
static vs_status sort_clusters(vs_job *job, vs_matrix changes, sized **order)
{
    *order = VS_NEW(job, sized, changes.columns);
    VS_TRY(vs_job_status(job));
    for (size_t g = 0; g < changes.columns; g++)
        (*order)[g] = (sized){vs_dot(vs_at(changes, 0, g), vs_at(changes, 0, g), changes.rows), g};
    qsort(*order, changes.columns, sizeof **order, by_size);
    return VS_OK;
}

/* Squares, of the covariance's side. */
typedef struct {
    vs_matrix vectors;
    double *values; /* largest first */
    vs_matrix held;
    vs_matrix work;
    vs_matrix spare;
} workspace;

static void replace_by_mean(double *values, size_t first, size_t end)
{
    double sum = 0;
    for (size_t i = first; i < end; i++)
        sum += values[i];
    for (size_t i = first; i < end; i++)
        values[i] = sum / (double)(end - first);
}

/* Adds the variance of the `fold`'s changes along each eigenvector of the other clusters'. */
static vs_status add_held_out(vs_job *job, vs_matrix fold, vs_matrix covariance,
                              const workspace *space, double *variances)
{
    const size_t side = covariance.rows;
    VS_TRY(vs_multiply(job, fold, vs_transposed(fold), space->held));
    for (size_t i = 0; i < side * side; i++)
        space->work.data[i] = covariance.data[i] - space->held.data[i];
    VS_TRY(vs_symmetric_eigen(job, space->work, space->values, space->vectors));
    size_t rank = 0;
    while (rank < side && space->values[rank] > NO_EIGENVALUE * space->values[0])
        rank++;

    VS_TRY(vs_multiply(job, space->held, space->vectors, space->work));
    for (size_t j = 0; j < side; j++)
        space->values[j] = vs_dot(vs_at(space->vectors, 0, j), vs_at(space->work, 0, j), side);
    replace_by_mean(space->values, rank, side);
    for (size_t j = 0; j < side; j++)
        variances[j] += space->values[j];
    return VS_OK;
}

/* The nearest sequence that never rises, by pooling adjacent violators. */
static void make_falling(double *values, size_t count)
{
    for (size_t end = 2; end <= count; end++) {
        size_t first = end - 1;
        double sum = values[first];
        while (first > 0 && values[first - 1] * (double)(end - first) < sum)
            sum += values[--first];
        replace_by_mean(values, first, end);
    }
}

static vs_status cross_validate(vs_job *job, vs_matrix changes, vs_matrix covariance,
                                const workspace *space, double *variances)
{
    sized *order = NULL;
    vs_matrix fold = vs_new_matrix(job, changes.rows, changes.columns / FOLDS + 1);
    VS_TRY(sort_clusters(job, changes, &order));
    for (size_t first = 0; first < vs_least(FOLDS, changes.columns); first++) {
        fold.columns = 0;
        for (size_t g = first; g < changes.columns; g += FOLDS)
            memcpy(vs_at(fold, 0, fold.columns++), vs_at(changes, 0, order[g].cluster),
                   fold.rows * sizeof(double));
        VS_TRY(add_held_out(job, fold, covariance, space, variances));
    }
    make_falling(variances, covariance.rows);
    return VS_OK;
}

/* Gram-Schmidt, twice over, among the columns of each term. */
static vs_status orthonormalise_terms(vs_job *job, vs_matrix columns, const size_t *term_of)
{
    for (size_t j = 0; j < columns.columns; j++) {
        double *column = vs_at(columns, 0, j);
        for (int pass = 0; pass < 2; pass++)
            for (size_t other = j; other > 0 && term_of[other - 1] == term_of[j]; other--) {
                const double *earlier = vs_at(columns, 0, other - 1);
                const double product = vs_dot(earlier, column, columns.rows);
                for (size_t i = 0; i < columns.rows; i++)
                    column[i] -= product * earlier[i];
            }
        const double length = sqrt(vs_dot(column, column, columns.rows));
        for (size_t i = 0; i < columns.rows; i++)
            column[i] /= length;
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* Here the steadied covariance is the identity, and the jackknife's is diag(ratios). Scales each
 * term's `directions` so that their outer products are the variance that it lost. Terms that point
 * the same way share the restoring. */
static vs_status weigh_losses(vs_job *job, vs_matrix directions, const size_t *term_of,
                              const double *ratios, vs_matrix overlaps)
{
    const size_t side = directions.rows;
    VS_TRY(vs_multiply(job, vs_transposed(directions), directions, overlaps));
    size_t end = 0;
    for (size_t first = 0; first < side; first = end) {
        double lost = 0;
        double overlap = 0;
        for (end = first; end < side && term_of[end] == term_of[first]; end++) {
            const double *direction = vs_at(directions, 0, end);
            for (size_t i = 0; i < side; i++)
                lost += direction[i] * direction[i] * (ratios[i] - 1);
            overlap += vs_dot(vs_at(overlaps, 0, end), vs_at(overlaps, 0, end), side);
        }
        const double factor = sqrt(fmax(lost, 0) / overlap);
        for (size_t i = first * side; i < end * side; i++)
            directions.data[i] *= factor;
    }
    return VS_OK;
}

vs_status vs_steady_covariance(vs_job *job, vs_matrix changes, vs_matrix contrasts,
                               const size_t *term_of, vs_matrix covariance)
{
    const size_t side = covariance.rows;
    const workspace space = {.vectors = vs_new_matrix(job, side, side),
                             .values = VS_NEW(job, double, side),
                             .held = vs_new_matrix(job, side, side),
                             .work = vs_new_matrix(job, side, side),
                             .spare = vs_new_matrix(job, side, side)};
    double *variances = VS_NEW(job, double, side);
    VS_TRY(vs_job_status(job));
    VS_TRY(cross_validate(job, changes, covariance, &space, variances));
    VS_TRY(vs_copy_matrix(job, covariance, space.work));
    VS_TRY(vs_symmetric_eigen(job, space.work, space.values, space.vectors));
    if (!(variances[side - 1] > NO_EIGENVALUE * variances[0]))
        return VS_OK;

    /* The steadied covariance is root root'. */
    const vs_matrix root = space.vectors;
    double *ratios = space.values;
    for (size_t j = 0; j < side; j++) {
        ratios[j] /= variances[j];
        for (size_t i = 0; i < side; i++)
            *vs_at(root, i, j) *= sqrt(variances[j]);
    }
    const vs_matrix directions = space.held;
    VS_TRY(vs_multiply(job, vs_transposed(root), contrasts, directions));
    VS_TRY(orthonormalise_terms(job, directions, term_of));
    VS_TRY(weigh_losses(job, directions, term_of, ratios, space.work));

    VS_TRY(vs_multiply(job, root, directions, space.work));
    VS_TRY(vs_multiply(job, space.work, vs_transposed(space.work), space.spare));
    VS_TRY(vs_multiply(job, root, vs_transposed(root), covariance));
    for (size_t i = 0; i < side * side; i++)
        covariance.data[i] += space.spare.data[i];
    return VS_OK;
}
