/* Exact linear relations among columns: finding them, and finding the rows that break one.
 *
 * If every row of a fit obeys a relation, the fit cannot tell its columns apart, and so knows
 * nothing of a row that breaks it. Memory belongs to the job. */
#ifndef VS_DATA_RELATIONS_H
#define VS_DATA_RELATIONS_H

#include "base/job.h"
#include "math/matrix.h"

/* The sum of the coefficients times the columns is the constant. */
typedef struct {
    size_t count;
    size_t *columns;
    double *coefficients;
    double constant;
    double scale;    /* the usual size of the sum's parts, which its rounding goes by */
    double residual; /* none of the fit's rows misses the constant by more */
} vs_relation;

typedef struct {
    vs_relation *relations;
    size_t count;
    double *lengths; /* of each column */
} vs_relations;

/* A relation for each column that is a combination of earlier ones, by the rule of data/rank.h.
 * That column comes first, with the coefficient 1; the constant and the scale are left 0. `errors`
 * holds the length of each column's rounding error, beyond that of a double of its size. */
vs_status vs_find_relations(vs_job *job, const vs_matrix *columns, size_t count,
                            const double *errors, vs_relations *found);

/* Sets broken[i] to `mark` where it is 0 and row i breaks the relation by more than rounding. A row
 * whose values in it are not all finite breaks nothing. */
vs_status vs_mark_broken_rows(vs_job *job, const vs_relation *relation, const vs_matrix *columns,
                              size_t mark, size_t *broken);

#endif
