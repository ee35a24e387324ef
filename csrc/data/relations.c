#include "data/relations.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "data/rank.h"
#include "math/householder.h"

enum { BLOCK_ROWS = 512 };

/* Far above the rounding of a sum of 2,000 columns, and yet under a second in a timestamp. */
static const double ROW_TOLERANCE = 1e-10;

/* The rule for rank lets some near dependencies pass as exact. Rows may miss those as the fit's
 * did. */
static const double RESIDUAL_MARGIN = 10;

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

typedef struct {
    vs_job *job;
    vs_matrix units; /* the columns, at length 1 or 0 */
    double *lengths;
    double *rounding; /* the squared error of each of the units */
    size_t *basis;    /* the independent columns so far */
    size_t rank;
} finder;

/* Regresses the column on the partners, and says whether that leaves only rounding. */
static vs_status regress(const finder *self, vs_dependency dependency, vs_relation *relation,
                         bool *is_exact)
{
    const size_t rows = self->units.rows;
    const size_t partners = dependency.count;
    const vs_matrix r =
        vs_packed(VS_NEW(self->job, double, (partners + 1) * rows), rows, partners + 1);
    relation->count = partners + 1;
    relation->columns = VS_NEW(self->job, size_t, relation->count);
    relation->coefficients = VS_NEW(self->job, double, relation->count);
    VS_TRY(vs_job_status(self->job));

    for (size_t i = 0; i <= partners; i++) {
        const size_t column = i < partners ? dependency.partners[i] : dependency.column;
        memcpy(vs_at(r, 0, i), vs_at(self->units, 0, column), rows * sizeof(double));
    }
    for (size_t i = 0; i < partners; i++) {
        VS_TRY(vs_reflect(self->job, r, i, i));
        VS_TRY(vs_poll(self->job));
    }
    double *slopes = vs_at(r, 0, partners);
    vs_back_substitute(r, partners, slopes);

    const double length = self->lengths[dependency.column];
    double rounding = self->rounding[dependency.column];
    relation->columns[0] = dependency.column;
    relation->coefficients[0] = 1;
    for (size_t i = 0; i < partners; i++) {
        const size_t partner = dependency.partners[i];
        relation->columns[i + 1] = partner;
        relation->coefficients[i + 1] = -slopes[i] * length / self->lengths[partner];
        rounding += slopes[i] * slopes[i] * self->rounding[partner];
    }
    const double pivot = vs_square_below(r, partners, partners);
    relation->residual = sqrt(pivot) * length;
    *is_exact = pivot <= vs_singular_below(rounding);
    vs_free(self->job, r.data);
    return VS_OK;
}

/* Slopes on columns that are not partners would be rounding, which a new row far from the old ones
 * would magnify. But of two columns that are nearly collinear each can stand in for the other, so
 * that neither counts as a partner although one is needed. Then the whole basis serves. */
static vs_status solve_relation(const finder *self, vs_dependency dependency, vs_relation *relation)
{
    bool is_exact = false;
    VS_TRY(regress(self, dependency, relation, &is_exact));
    if (is_exact)
        return VS_OK;
    dependency.partners = self->basis;
    dependency.count = self->rank;
    return regress(self, dependency, relation, &is_exact);
}

vs_status vs_find_relations(vs_job *job, const vs_matrix *columns, size_t count,
                            const double *errors, vs_relations *found)
{
    const size_t rows = count > 0 ? columns[0].rows : 0;
    finder self = {.job = job,
                   .units = vs_packed(vs_alloc(job, count, rows * sizeof(double)), rows, count),
                   .lengths = VS_NEW(job, double, count),
                   .rounding = VS_NEW(job, double, count),
                   .basis = VS_NEW(job, size_t, count)};
    *found = (vs_relations){.relations = VS_NEW(job, vs_relation, count), .lengths = self.lengths};
    VS_TRY(vs_job_status(job));

    for (size_t j = 0; j < count; j++) {
        self.lengths[j] = normalise(columns[j], vs_at(self.units, 0, j));
        if (self.lengths[j] > 0) {
            const double relative_error = errors[j] / self.lengths[j];
            self.rounding[j] = DBL_EPSILON * DBL_EPSILON + relative_error * relative_error;
        }
        VS_TRY(vs_poll(job));
    }
    vs_rank rank;
    VS_TRY(vs_settle_rank(job, self.units, self.rounding, true, &rank));

    for (size_t j = 0, next = 0; j < count; j++) {
        vs_relation *relation = &found->relations[j - self.rank];
        if (next < rank.count && rank.dependencies[next].column == j)
            VS_TRY(solve_relation(&self, rank.dependencies[next++], relation));
        else if (self.rounding[j] == 0) /* a column of zeros, which needs no partners */
            VS_TRY(solve_relation(&self, (vs_dependency){.column = j}, relation));
        else
            self.basis[self.rank++] = j;
    }
    found->count = count - self.rank;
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
        const double rounding = ROW_TOLERANCE * (relation->scale + size[i]);
        const double allowed = rounding + RESIDUAL_MARGIN * relation->residual;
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
