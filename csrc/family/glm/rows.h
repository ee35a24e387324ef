/* The rows of a likelihood that has no reduction: binomial, Poisson, negative binomial or Cox's.
 *
 * A row's linear predictor is its offset plus a combination of the *standardised* columns. Those of
 * the null model come first, and are orthonormal under the weights of a reduction (data/reduce.h).
 * Each candidate then has the null model projected out, and length 1, as in z. */
#ifndef VS_FAMILY_GLM_ROWS_H
#define VS_FAMILY_GLM_ROWS_H

#include "base/job.h"
#include "math/matrix.h"

typedef enum { VS_BINOMIAL, VS_POISSON, VS_NEGATIVE_BINOMIAL, VS_COX } vs_likelihood_kind;

/* Kernels take this many rows at a time. Arrays by row are padded to it, with rows of weight 0. */
enum { VS_ROW_GROUP = 4 * VS_MAX_LANES };

static inline size_t vs_padded_rows(size_t rows)
{
    return (rows + VS_ROW_GROUP - 1) / VS_ROW_GROUP * VS_ROW_GROUP;
}

/* What was observed. Cox's rows are in the order of family/cox/risk_sets.h. */
typedef struct {
    vs_likelihood_kind kind;
    size_t count;
    const double *y;       /* successes in all the row's trials, a count, or 1 for an event */
    const double *weights; /* the trials, or the times that the row occurs; NULL for ones */
    const double *offset;  /* or NULL */
    const double *time;    /* this and the next only for Cox */
    const double *stratum; /* or NULL */
} vs_observations;

/* Standardised columns. The caller owns their memory. */
typedef struct {
    vs_matrix values;     /* packed, with padded rows */
    const double *extent; /* by column: its largest absolute value */
    size_t k0;            /* the first is the intercept's, which Cox's likelihood leaves out */
} vs_standard_columns;

double vs_total_of(const double *values, size_t count);

/* The largest absolute value. */
double vs_extent_of(const double *values, size_t count);

/* Read by all threads. Memory belongs to the job. */
typedef struct {
    const struct vs_likelihood *likelihood;
    size_t count; /* padded */
    double *y;
    double *weight;
    double *offset; /* for counts, less the log of each one above 0 */
    bool has_unit_weights;
    vs_standard_columns columns;
    const void *own; /* the likelihood's tables */
} vs_rows;

vs_status vs_rows_start(vs_job *job, const vs_observations *observed, vs_standard_columns columns,
                        vs_rows *rows);

#endif
