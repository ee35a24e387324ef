#include "data/rank.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"

/* Singular designs leave pivots near 1e-27, and x to x^7 on [10, 20] has full rank at 1e-14. */
static const double FIXED_THRESHOLD = 1e-16;
static const double CLEARLY_INDEPENDENT = 1e-2;
static const double SMALL_PIVOT = 1e-6;
static const double NARROW_MARGIN = 100;

double vs_singular_below(double rounding)
{
    /* The wide margin is given up where it would swallow pivots of an ordinary size. */
    return fmin(1e6 * rounding, fmax(SMALL_PIVOT, NARROW_MARGIN * rounding));
}

/* A QR in which the independent columns, the basis, gather at the left. */
typedef struct {
    vs_job *job;
    vs_matrix r;
    const double *rounding;
    size_t *basis, size;
    double *beta, *spare;
    double
        *inflation; /* the diagonal of (R'R)^-1, over the first `inflated` columns of the basis */
    size_t inflated;
    double **squares; /* of each dependency's coefficients on its partners */
    double *linked;   /* by column: the largest rounding among the dependencies linked to it */
} factorisation;

static vs_status update_inflation(factorisation *qr)
{
    for (; qr->inflated < qr->size; qr->inflated++) {
        const size_t order = qr->inflated + 1;
        memset(qr->spare, 0, order * sizeof *qr->spare);
        qr->spare[order - 1] = 1;
        vs_back_substitute(qr->r, order, qr->spare);
        for (size_t i = 0; i < order; i++)
            qr->inflation[i] += qr->spare[i] * qr->spare[i];
        VS_TRY(vs_poll(qr->job));
    }
    return VS_OK;
}

/* The rounding of column j against the basis. Leaves its coefficients in qr->beta. */
static double rounding_for(factorisation *qr, size_t j)
{
    memcpy(qr->beta, vs_at(qr->r, 0, j), qr->size * sizeof *qr->beta);
    vs_back_substitute(qr->r, qr->size, qr->beta);
    double rounding = qr->rounding[j];
    for (size_t i = 0; i < qr->size; i++)
        rounding += qr->beta[i] * qr->beta[i] * qr->rounding[qr->basis[i]];
    return rounding;
}

/* A partner is a column without which j would be independent. Where a partner comes last in a
 * model, its pivot is j's over the square of its coefficient, and so is its threshold. */
static vs_status record_dependency(factorisation *qr, size_t j, double rounding, vs_rank *rank)
{
    const double threshold = vs_singular_below(rounding);
    VS_TRY(update_inflation(qr));
    double *squares = qr->squares[rank->count] = VS_NEW(qr->job, double, qr->size);
    vs_dependency *found = &rank->dependencies[rank->count++];
    *found = (vs_dependency){.column = j, .partners = VS_NEW(qr->job, size_t, qr->size)};
    VS_TRY(vs_job_status(qr->job));
    rank->min_pivot[j] = threshold;
    qr->linked[j] = rounding;
    for (size_t i = 0; i < qr->size; i++) {
        const double square = qr->beta[i] * qr->beta[i];
        if (square / qr->inflation[i] > threshold) {
            squares[found->count] = square;
            const size_t partner = found->partners[found->count++] = qr->basis[i];
            rank->min_pivot[partner] = fmax(rank->min_pivot[partner], threshold / square);
        }
    }
    return VS_OK;
}

/* Gives a dependency's columns the largest of their roundings, and says whether any rose. */
static bool level_rounding(const vs_dependency *dependency, double *rounding)
{
    double largest = rounding[dependency->column];
    for (size_t i = 0; i < dependency->count; i++)
        largest = fmax(largest, rounding[dependency->partners[i]]);
    bool rose = false;
    for (size_t i = 0; i <= dependency->count; i++) {
        const size_t j = i < dependency->count ? dependency->partners[i] : dependency->column;
        rose |= rounding[j] < largest;
        rounding[j] = largest;
    }
    return rose;
}

static void raise_limit(vs_rank *rank, size_t j, double limit)
{
    rank->min_pivot[j] = fmax(rank->min_pivot[j], fmin(limit, SMALL_PIVOT));
}

/* Dependencies that share a partner imply another without it, which has the rounding of both: two
 * multiples of x are collinear with each other, even if only one has a large offset. The largest
 * rounding overstates most of them, so the margin is the narrow one. */
static vs_status link_dependencies(const factorisation *qr, vs_rank *rank)
{
    for (bool rose = true; rose;) {
        rose = false;
        for (size_t i = 0; i < rank->count; i++)
            rose |= level_rounding(&rank->dependencies[i], qr->linked);
        VS_TRY(vs_poll(qr->job));
    }
    for (size_t i = 0; i < rank->count; i++) {
        const vs_dependency *found = &rank->dependencies[i];
        const double limit = NARROW_MARGIN * qr->linked[found->column];
        raise_limit(rank, found->column, limit);
        for (size_t l = 0; l < found->count; l++)
            raise_limit(rank, found->partners[l], limit / qr->squares[i][l]);
    }
    for (size_t i = 0; i < rank->count; i++) {
        const vs_dependency *found = &rank->dependencies[i];
        for (size_t l = 0; l < found->count; l++)
            raise_limit(rank, found->column,
                        rank->min_pivot[found->partners[l]] * fmin(qr->squares[i][l], 1));
    }
    return VS_OK;
}

static vs_status find_dependencies(vs_job *job, vs_matrix columns, const double *rounding,
                                   vs_rank *rank)
{
    const size_t p = columns.columns;
    factorisation qr = {.job = job,
                        .r = vs_packed(VS_NEW(job, double, columns.rows *p), columns.rows, p),
                        .rounding = rounding,
                        .basis = VS_NEW(job, size_t, p),
                        .beta = VS_NEW(job, double, p),
                        .spare = VS_NEW(job, double, p),
                        .inflation = VS_NEW(job, double, p),
                        .squares = VS_NEW(job, double *, p),
                        .linked = VS_NEW(job, double, p)};
    rank->dependencies = VS_NEW(job, vs_dependency, p);
    VS_TRY(vs_job_status(job));
    memcpy(qr.r.data, columns.data, columns.rows * p * sizeof(double));
    for (size_t j = 0; j < p; j++) {
        if (rounding[j] == 0)
            continue;
        const double pivot = vs_square_below(qr.r, qr.size, j);
        const double error = pivot > CLEARLY_INDEPENDENT ? 0 : rounding_for(&qr, j);
        if (pivot <= vs_singular_below(error)) {
            VS_TRY(record_dependency(&qr, j, error, rank));
            continue;
        }
        VS_TRY(vs_reflect(job, qr.r, qr.size, j));
        memmove(vs_at(qr.r, 0, qr.size), vs_at(qr.r, 0, j), qr.r.rows * sizeof(double));
        qr.basis[qr.size++] = j;
        VS_TRY(vs_poll(job));
    }
    vs_free(job, qr.r.data);
    return link_dependencies(&qr, rank);
}

vs_status vs_settle_rank(vs_job *job, vs_matrix columns, const double *rounding, vs_rank_rule rule,
                         vs_rank *rank)
{
    *rank = (vs_rank){.min_pivot = VS_NEW(job, double, columns.columns)};
    VS_TRY(vs_job_status(job));
    double worst = 0;
    for (size_t j = 0; j < columns.columns; j++)
        worst = fmax(worst, rounding[j]);
    const double wide_threshold =
        fmax(FIXED_THRESHOLD, fmin(vs_singular_below(2 * worst), SMALL_PIVOT));
    const double threshold = rule == VS_RANK_UNLISTED ? wide_threshold : 0;
    for (size_t j = 0; j < columns.columns; j++)
        rank->min_pivot[j] = rounding[j] == 0 ? 1 : threshold;
    return rule == VS_RANK_LISTED ? find_dependencies(job, columns, rounding, rank) : VS_OK;
}
