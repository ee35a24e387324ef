/* What the files of the Gaussian family share: one thread's scratch space, and the functions that
 * gaussian.c lists in the family. */
#ifndef VS_FAMILY_GAUSSIAN_SCRATCH_H
#define VS_FAMILY_GAUSSIAN_SCRATCH_H

#include "family/family.h"
#include "family/gaussian/sweep.h"
#include "model/overlap.h"
#include "prior/bf_table.h"

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    const vs_g_prior *prior;
    vs_bf_table table;
    vs_model_fit fit;

    /* In the exact search. */
    struct vs_bound_scratch *bounding; /* NULL until needed */

    /* In a sampler. */
    const vs_gram *gram; /* otherwise NULL */
    vs_alias_counter aliases;
    size_t *columns; /* of the model being scored */
    double *triangle;
    size_t room; /* in columns, of those two */
    vs_sweep sweep;
    const vs_subset *subset; /* that the sweep is narrowed to, or NULL */
    bool swept;              /* whether the sweep follows the model */
    double *flipped_q;       /* by term; NaN where the sweep cannot be trusted */
    size_t *flipped_rank;    /* by term, if any has several columns */
    double *diluted_prior;   /* by term: the flip's prior, with dilution */
    void *places;            /* in the table */

    /* For least_multiple. */
    vs_shrinkage shrinkage;
    double *multiples; /* by rank, then step of Q; 0 until needed */
} vs_gaussian;

/* Cross products give Q to about 1e-15 times `inflation`, the largest diagonal element of the
 * inverse met on the way, and a log Bayes factor has n times Q's relative error. Below this Q,
 * that is too much. */
static inline double vs_doubtful_q(const vs_problem *problem, double inflation)
{
    const double q = 1e-11 * (double)problem->n * inflation;
    return q < 1e-2 ? q : 1e-2;
}

/* Likewise a swept pivot below this has fewer than five sure digits. */
static inline double vs_doubtful_pivot(double inflation)
{
    return 1e-11 * inflation;
}

/* score.c */
vs_status vs_gaussian_log_bf(void *scratch, const vs_model *models, size_t count, double *log_bf);
vs_status vs_gaussian_log_determinant(void *scratch, vs_model model, double *log_determinant);

/* posterior.c */
vs_status vs_gaussian_posterior(void *scratch, vs_model model, vs_member *member,
                                vs_shrinkage *shrinkage);
vs_status vs_gaussian_least_multiple(void *scratch, size_t rank, double q, double *multiple);

/* neighbours.c, and look.simd.c */
vs_neighbours vs_gaussian_neighbours(vs_isa isa);
vs_status vs_start_following(vs_gaussian *self);
vs_status vs_catch_up(vs_gaussian *self, vs_model model); /* the sweep may still be broken after */
VS_DECLARE_PER_ISA(vs_status, vs_gaussian_look,
                   (void *scratch, const vs_neighbourhood *around, double *log_weight,
                    bool *complete));

/* tally.simd.c, average.simd.c and bound.simd.c */
VS_DECLARE_PER_ISA(vs_status, vs_gaussian_tally,
                   (vs_tally * tally, const vs_tree *tree, const vs_node *stub));
VS_DECLARE_PER_ISA(vs_status, vs_gaussian_average,
                   (vs_averager * averager, const vs_tree *tree, const vs_node *stub));
VS_DECLARE_PER_ISA(vs_status, vs_gaussian_bound,
                   (void *scratch, const vs_tree *tree, const vs_node *node,
                    vs_subtree_bounds *bounds));
VS_DECLARE_PER_ISA(void, vs_gaussian_sharpen,
                   (void *scratch, const vs_node *node, vs_subtree_bounds *bounds));

#endif
