/* The posterior of one model's slopes, in z's units and in one form for every family.
 * Given the shrinkage t, with the degrees of family/degrees.h and standard normal e,
 *
 *     sigma^2 ~ Inverse-Gamma(degrees / 2, (q + t gain) / 2)
 *     slopes  = sum over i of basis_i ((1 - t share_i) score_i + sigma sqrt(1 - t share_i) e_i)
 *
 * A model with more columns than directions may also have the variance sigma^2 free (1 - t) / t
 * across its null space. */
#ifndef VS_FAMILY_MEMBER_H
#define VS_FAMILY_MEMBER_H

#include "family/shrinkage.h"
#include "math/student.h"
#include "model/problem.h"

typedef struct {
    size_t *columns; /* of z */
    vs_matrix basis; /* packed: columns down, directions across */
    double *score, *share;
    bool triangular;
    double q, gain, free;
    double t_mean, t_variance;
    double degrees;

    /* These two come from the ensemble that it belongs to. */
    double weight;
    const vs_student *student;
} vs_member;

/* Gives the member its arrays, in `memory`, and returns their size in bytes. With NULL it only
 * measures them. */
size_t vs_place_member(const vs_problem *problem, vs_model model, void *memory, vs_member *member);

/* Reused from one model to the next. Its memory belongs to the job. */
typedef struct {
    vs_job *job;
    const vs_problem *problem;
    void *scratch;          /* the family's; NULL until needed */
    vs_shrinkage shrinkage; /* of the model last fitted */
    void *memory;
} vs_fitter;

static inline vs_fitter vs_new_fitter(vs_job *job, const vs_problem *problem)
{
    return (vs_fitter){.job = job, .problem = problem, .shrinkage = {.job = job}};
}

/* Fills a member that was placed for this model. Fails if the model has no mass. */
vs_status vs_fit_member(vs_fitter *fitter, vs_model model, vs_member *member);

/* The same in the fitter's own memory, which the next call takes back. */
vs_status vs_fit_passing_member(vs_fitter *fitter, vs_model model, vs_member *member);

/* Given t, a combination a'slopes has the location mean - t pull, and the variance
 * sigma^2 (variance - t relief + unseen (1 - t) / t). */
typedef struct {
    double mean, pull, variance, relief, unseen;
} vs_response;

/* Of the slope of the member's j-th column. */
vs_response vs_slope_response(const vs_member *member, size_t j);

/* The slopes' means, and the lower triangle of their covariance by rows. */
void vs_member_moments(const vs_member *member, double *mean, double *covariance);

/* The degrees times the squared scale of its Student's t, given t. */
static inline double vs_response_square(const vs_member *member, vs_response response, double t)
{
    const double variance = response.variance - t * response.relief;
    return (member->q + t * member->gain) * (variance > 0 ? variance : 0) +
           member->gain * (1 - t) * response.unseen; /* where anything is unseen, q is 0 */
}

/* The posterior mean of that. */
static inline double vs_mean_response_square(const vs_member *member, vs_response response)
{
    return vs_response_square(member, response, member->t_mean) -
           member->t_variance * member->gain * response.relief;
}

#endif
