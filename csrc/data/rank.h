/* Tells singular models from ill-conditioned ones, by one rule for every search.
 *
 * A column's pivot in a model is its squared length, out of 1, once the model's earlier columns
 * are projected out. The model is singular if any pivot is at or below that column's min_pivot,
 * whatever the order of the columns. */
#ifndef VS_DATA_RANK_H
#define VS_DATA_RANK_H

#include "base/job.h"
#include "math/matrix.h"

typedef struct {
    size_t column;
    size_t *partners, count; /* the earlier columns that it is a combination of */
} vs_dependency;

typedef struct {
    double *min_pivot; /* 0 for a column that no model makes singular; 1 for a column of zeros */
    vs_dependency *dependencies;
    size_t count;
} vs_rank;

/* The pivot at or below which a column is dependent, given its squared rounding error. */
double vs_singular_below(double rounding);

typedef enum {
    VS_RANK_FULL,    /* the columns are known to be independent */
    VS_RANK_LISTED,  /* their dependencies are to be found */
    VS_RANK_UNLISTED /* there are too many, and a fixed threshold serves */
} vs_rank_rule;

/* `columns` have length 1 or 0, and the given squared rounding errors. */
vs_status vs_settle_rank(vs_job *job, vs_matrix columns, const double *rounding, vs_rank_rule rule,
                         vs_rank *rank);

#endif
