#include "data/relations.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "data/rank.h"
#include "math/householder.h"

enum { BLOCK_ROWS = 512 };

/* Far above the rounding of a sum of 2,000 columns, and yet under a second in a timestamp. */
static const double ROW_TOLERANCE = 1e-10;

/* Copies the column at length 1, and returns the length that it had. No square overflows. */
static double normalise(vs_matrix column, double *unit)
{
    double largest = 0;
    for (size_t i = 0; i < column.rows; i++)
        largest = fmax(largest, fabs(*vs_at(column, i, 0)));
    if (largest == 0)
        return 0;
    for (size_t i = 0; i < column.rows; i++)
        unit[i] = *vs_at(column, i, 0) / largest;
    const double length = sqrt(vs_dot(unit, unit, column.rows));
    for (size_t i = 0; i < column.rows; i++)
        unit[i] /= length;
    return largest * length;
}

/* Regresses the column on its partners alone. Slopes on any others would be rounding, which a new
 * row far from the old ones would magnify. */
static vs_status solve_relation(vs_job *job, vs_matrix units, const double *lengths,
                                vs_dependency dependency, vs_relation *relation)
{
    const size_t partners = dependency.count;
    const vs_matrix r =
        vs_packed(VS_NEW(job, double, (partners + 1) * units.rows), units.rows, partners + 1);
    relation->count = partners + 1;
    relation->columns = VS_NEW(job, size_t, relation->count);
    relation->coefficients = VS_NEW(job, double, relation->count);
    VS_TRY(vs_job_status(job));

    for (size_t i = 0; i <= partners; i++) {
        const size_t column = i < partners ? dependency.partners[i] : dependency.column;
        memcpy(vs_at(r, 0, i), vs_at(units, 0, column), units.rows * sizeof(double));
    }
    for (size_t i = 0; i < partners; i++) {
        VS_TRY(vs_reflect(job, r, i, i));
        VS_TRY(vs_poll(job));
    }
    double *slopes = vs_at(r, 0, partners);
    vs_back_substitute(r, partners, slopes);

    relation->columns[0] = dependency.column;
    relation->coefficients[0] = 1;
    for (size_t i = 0; i < partners; i++) {
        const size_t partner = dependency.partners[i];
        relation->columns[i + 1] = partner;
        relation->coefficients[i + 1] = -slopes[i] * lengths[dependency.column] / lengths[partner];
    }
    vs_free(job, r.data);
    return VS_OK;
}

vs_status vs_find_relations(vs_job *job, const vs_matrix *columns, size_t count,
                            const double *errors, vs_relations *found)
{
    const size_t rows = count > 0 ? columns[0].rows : 0;
    const vs_matrix units = vs_packed(VS_NEW(job, double, rows *count), rows, count);
    double *rounding = VS_NEW(job, double, count);
    double *lengths = VS_NEW(job, double, count);
    *found = (vs_relations){.relations = VS_NEW(job, vs_relation, count), .lengths = lengths};
    VS_TRY(vs_job_status(job));

    for (size_t j = 0; j < count; j++) {
        lengths[j] = normalise(columns[j], vs_at(units, 0, j));
        if (lengths[j] > 0) {
            const double relative_error = errors[j] / lengths[j];
            rounding[j] = DBL_EPSILON * DBL_EPSILON + relative_error * relative_error;
        }
        VS_TRY(vs_poll(job));
    }
    vs_rank rank;
    VS_TRY(vs_settle_rank(job, units, rounding, true, &rank));

    for (size_t j = 0, next = 0; j < count; j++) {
        vs_dependency dependency = {.column = j}; /* a column of zeros has no partners */
        if (next < rank.count && rank.dependencies[next].column == j)
            dependency = rank.dependencies[next++];
        else if (lengths[j] != 0)
            continue;
        VS_TRY(solve_relation(job, units, lengths, dependency, &found->relations[found->count++]));
    }
    return VS_OK;
}

static void mark_block(const vs_relation *relation, const vs_matrix *columns, size_t first,
                       size_t count, size_t mark, size_t *broken)
{
    double sum[BLOCK_ROWS] = {0};
    double size[BLOCK_ROWS] = {0};
    for (size_t j = 0; j < relation->count; j++) {
        const vs_matrix column = columns[relation->columns[j]];
        for (size_t i = 0; i < count; i++) {
            const double part = relation->coefficients[j] * *vs_at(column, first + i, 0);
            sum[i] += part;
            size[i] += fabs(part);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const double allowed = ROW_TOLERANCE * (relation->scale + size[i]);
        if (broken[first + i] == 0 && fabs(sum[i] - relation->constant) > allowed)
            broken[first + i] = mark;
    }
}

vs_status vs_mark_broken_rows(vs_job *job, const vs_relation *relation, const vs_matrix *columns,
                              size_t mark, size_t *broken)
{
    const size_t rows = relation->count > 0 ? columns[relation->columns[0]].rows : 0;
    for (size_t first = 0; first < rows; first += BLOCK_ROWS) {
        mark_block(relation, columns, first, vs_least(BLOCK_ROWS, rows - first), mark, broken);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}
