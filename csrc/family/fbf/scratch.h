/* What the files of FBF share: one thread's scratch space, the prior's constants, and the functions
 * that fbf.c lists in the family. */
#ifndef VS_FAMILY_FBF_SCRATCH_H
#define VS_FAMILY_FBF_SCRATCH_H

#include "family/family.h"
#include "math/quadrature.h"
#include "model/least_squares.h"

typedef struct {
    vs_matrix z;             /* packed: the candidate columns, then the response (data/reduce.h) */
    const double *min_pivot; /* by column (data/rank.h) */
    double q_floor;
    size_t degrees;
} vs_fbf_data;

static inline vs_fbf_data vs_fbf_data_of(const vs_problem *problem)
{
    return (vs_fbf_data){problem->z, problem->min_pivot, problem->q_floor,
                         problem->n - problem->k0};
}

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    vs_model_fit fit;
    void *lanes;     /* NULL until needed */
    size_t *columns; /* of a batch's models, one after another */
    size_t room;
} vs_fbf;

/* The prior is t ~ Beta(1/4, this), unless the model is saturated. */
static inline double vs_fbf_shape(size_t degrees, size_t k)
{
    return (double)(degrees - k) / 2 - 0.25;
}

/* The data say nothing of t in a saturated model, so it keeps its prior, Beta(1/2, 1/2). */
#define VS_FBF_SATURATED_T 0.5
#define VS_FBF_SATURATED_T_SQUARED 0.375

/* fbf.c */

/* The log of eq. 8's ratio of beta functions, for k < N. */
double vs_fbf_log_constant(size_t degrees, size_t k);

/* Whether the columns have rank N, by the rule of data/rank.h. */
vs_status vs_fbf_spans_rows(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                            bool *spans);

/* columns.simd.c. Model i is the k[i] columns of z listed in columns[i]. The models share one pass,
 * at the price of the largest. */
VS_DECLARE_PER_ISA(vs_status, vs_fbf_score_in_lanes,
                   (vs_fbf * self, size_t count, const size_t *const *columns, const size_t *k,
                    double *log_bf));

/* posterior.c */
vs_status vs_fbf_posterior(void *scratch, vs_model model, vs_member *member,
                           vs_shrinkage *shrinkage);

/* moments.simd.c: the posterior mean of t^power[i] where 1 + A / Q = ratio[i], for VS_INTEGRALS
 * pairs and k < N. */
VS_DECLARE_PER_ISA(void, vs_fbf_t_powers,
                   (size_t degrees, size_t k, const double *ratio, const double *power,
                    double *mean));

/* tally.simd.c and average.simd.c */
VS_DECLARE_PER_ISA(vs_status, vs_fbf_tally,
                   (vs_tally * tally, const vs_tree *tree, const vs_node *stub));
VS_DECLARE_PER_ISA(vs_status, vs_fbf_average,
                   (vs_averager * averager, const vs_tree *tree, const vs_node *stub));

#endif
