/* One model at a time, by QR of its columns of z: the accurate way, for models that users ask about
 * and for samplers near a singularity. */
#ifndef VS_MODEL_LEAST_SQUARES_H
#define VS_MODEL_LEAST_SQUARES_H

#include "model/problem.h"

/* Reused from one model to the next; start it as {.job, .problem}. Its memory belongs to the job.
 */
typedef struct vs_model_fit {
    vs_job *job;
    const vs_problem *problem;
    size_t count;
    size_t *columns; /* of z, in the order of the terms */
    vs_matrix r;     /* those columns and then the response, triangularised as far as rows allow */
    size_t rank;
    size_t *basis; /* the places in `columns` of the `rank` whose pivot is above their min_pivot */
    bool singular; /* a term is redundant (model/overlap.h), or full rank is needed and lacking */
    double q;      /* not below the problem's floor */
    size_t room;
    double *work; /* for model/overlap.c */
    size_t work_room;
    struct vs_model_fit *smaller; /* for models without a term's children */
    size_t *smaller_terms;
} vs_model_fit;

/* The first `rank` rows of r's basis columns are the model's triangle R, and those of its last
 * column are Q'y. With rank = count, R is the leading block. */
vs_status vs_fit_model(vs_model_fit *fit, const size_t *terms, size_t size);

#endif
