/* How alike two terms are: the absolute correlation of their columns, once the null model is
 * projected out. For terms of several columns it is the first canonical correlation, which no
 * choice of reference level changes. */
#ifndef VS_MODEL_CORRELATION_H
#define VS_MODEL_CORRELATION_H

#include "base/job.h"
#include "model/problem.h"

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    vs_matrix *bases; /* by term: orthonormal columns with its span, made when first needed */
} vs_correlations;

/* The memory belongs to the job. */
vs_status vs_start_correlations(vs_job *job, const vs_problem *problem, vs_correlations *self);

/* From 0 to 1. A term with nothing left has 0 with every other. */
vs_status vs_term_correlation(vs_correlations *self, size_t a, size_t b, double *correlation);

#endif
