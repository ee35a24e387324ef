/* The space that some terms span once the null model is projected out, as an orthonormal basis
 * that grows a term at a time. It decides rank by the searches' rule (data/rank.h). */
#ifndef VS_POSTERIOR_SPAN_H
#define VS_POSTERIOR_SPAN_H

#include "model/problem.h"

typedef struct {
    const size_t *terms;
    size_t count;
} vs_term_list;

/* Start it as {.job, .problem}. Lowering `rank` to an earlier value takes back what was added
 * since. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_problem *problem;
    size_t rank;
    double *basis; /* `rank` columns as long as those of z */
    size_t room;
} vs_span;

vs_status vs_span_add(vs_span *span, vs_term_list list);

/* The squared length of a vector's projection on the span. */
double vs_span_square_inside(const vs_span *span, const double *vector);

/* The rank of a model, and its Q, which is not below the problem's floor. */
typedef struct {
    size_t rank;
    double q;
} vs_span_fit;

/* Fits `base`, and then `base` with each of the `candidates` in turn, for the price of one
 * projection each. `fits` has room for the candidates and, before them, the base. */
vs_status vs_fit_additions(vs_job *job, const vs_problem *problem, vs_term_list base,
                           vs_term_list candidates, vs_span_fit *fits);

/* The z of a problem with the candidates `kept`, whose null model also holds the terms `moved`. It
 * has a row more than the rank that `kept` adds, and belongs to the job. */
vs_status vs_move_to_null_model(vs_job *job, const vs_problem *problem, vs_term_list moved,
                                vs_term_list kept, vs_matrix *z);

#endif
