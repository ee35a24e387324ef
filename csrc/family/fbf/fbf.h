/* Maruyama and George's full Bayes factor (their eq. 8), and the posterior that goes with it.
 *
 * Their n - 1 is our N = n - k0, the `degrees`. A model of k >= N columns is *saturated*, and takes
 * the equation's other branch. One of rank below min(k, N) has no mass.
 *
 * With b the least-squares slopes (the shortest, if saturated), V the pseudo-inverse of X'X,
 * A = s_min^2 |b|^2 and t = 1 / (1 + g), the posterior is
 *
 *     sigma^2 | t       ~ Inverse-Gamma(N / 2, (Q + t A) / 2)
 *     beta | t, sigma^2 ~ Normal(b - t s_min^2 V b, sigma^2 (V - t s_min^2 V^2))
 *
 * and in the null space of a saturated model beta has the variance sigma^2 g / s_min^2. */
#ifndef VS_FAMILY_FBF_FBF_H
#define VS_FAMILY_FBF_FBF_H

#include "base/job.h"
#include "base/random.h"
#include "math/matrix.h"
#include "math/quadrature.h"

typedef struct {
    vs_matrix z;             /* packed: the candidate columns, then the response (data/reduce.h) */
    const double *min_pivot; /* by column (data/rank.h) */
    double q_floor;
    size_t degrees;
} vs_fbf_data;

/* All that the Bayes factor and the posterior of t depend on. */
typedef struct {
    size_t k, degrees;
    double q;            /* not below the floor, but 0 if saturated */
    double least;        /* s_min^2 */
    double slope_square; /* |b|^2 */
    double log_det;      /* of the product of the min(k, N) squared singular values */
} vs_fbf_model;

/* The reference path, on LAPACK's singular values. The k columns of z must have rank min(k, N). */
vs_status vs_fbf_measure(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                         vs_fbf_model *model);
double vs_fbf_log_bf(const vs_fbf_model *model);

/* The posterior means of t and t^2. This reads neither log_det nor, if saturated, anything but k
 * and degrees; nor does the next. */
void vs_fbf_t_moments(vs_isa isa, const vs_fbf_model *model, double *mean, double *mean_square);
double vs_fbf_draw_t(const vs_fbf_model *model, vs_random *random);

/* The fast path. One for each thread; start it as {.job, .data}. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    vs_fbf_data data;
    void *lanes;
} vs_fbf_scorer;

/* Model i is the k[i] columns of z listed in columns[i]; log_bf[i] is -infinity if it has no mass.
 * Up to VS_MAX_LANES models share one pass, at the price of the largest. A value depends on the
 * order of the model's columns only in rounding, and on the other models not at all. */
vs_status vs_fbf_score(vs_fbf_scorer *scorer, size_t count, const size_t *const *columns,
                       const size_t *k, double *log_bf);

/* The rest is for the files of the fast path. */

VS_DECLARE_PER_ISA(vs_status, vs_fbf_score_in_lanes,
                   (vs_fbf_scorer * scorer, size_t count, const size_t *const *columns,
                    const size_t *k, double *log_bf));

/* The prior is t ~ Beta(1/4, this), unless the model is saturated. */
static inline double vs_fbf_shape(size_t degrees, size_t k)
{
    return (double)(degrees - k) / 2 - 0.25;
}

/* The data say nothing of t in a saturated model, so it keeps its prior, Beta(1/2, 1/2). */
#define VS_FBF_SATURATED_T 0.5
#define VS_FBF_SATURATED_T_SQUARED 0.375

/* The log of eq. 8's ratio of beta functions, for k < N. */
double vs_fbf_log_constant(size_t degrees, size_t k);

/* Whether the columns have rank N, by the rule of data/rank.h. */
vs_status vs_fbf_spans_rows(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                            bool *spans);

/* The posterior mean of t^power[i] where 1 + A / Q = ratio[i], for VS_INTEGRALS pairs and k < N. */
VS_DECLARE_PER_ISA(void, vs_fbf_t_powers,
                   (size_t degrees, size_t k, const double *ratio, const double *power,
                    double *mean));

#endif
