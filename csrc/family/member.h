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

/* Where the scale is known, the null model's coefficients do not follow from the slopes by least
 * squares, but differ from model to model. With u_i the bracket that multiplies basis_i above, and
 * k0 more standard normals f, the `noise` of posterior/estimate/units.h is
 *
 *     shift + lean u + root f */
typedef struct {
    double *shift;  /* k0 of them; NULL in other families */
    vs_matrix lean; /* packed: k0 down, directions across */
    vs_matrix root; /* packed, k0 square and upper triangular */
    double alpha;   /* the negative binomial's 1 / theta; otherwise 0 */
} vs_null_part;

typedef struct {
    size_t *columns; /* of z */
    vs_matrix basis; /* packed: columns down, directions across */
    bool triangular; /* direction i then has only its first i + 1 columns, and a share of 1 */

    double *score; /* by direction: the least-squares estimate along it */
    double *share; /* by direction: how much of the shrinkage it bears */
    double q;      /* the residual sum of squares */
    double gain;   /* what full shrinkage would add to q */
    double free;   /* 0 unless the model has a null space */
    double t_mean;
    double t_variance;
    double degrees;
    vs_null_part null;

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

/* The posterior of a linear form a'slopes. Given t and sigma it is normal, with
 *
 *     mean      = mean - t shrinkable_mean
 *     variance  = sigma^2 (variance - t shrinkable_variance + null_space_variance (1 - t) / t) */
typedef struct {
    double mean;
    double shrinkable_mean;
    double variance;
    double shrinkable_variance;
    double null_space_variance;
} vs_linear_form;

/* The slope of the member's j-th column, as such a form. */
vs_linear_form vs_slope_form(const vs_member *member, size_t j);

/* The form's mean given t. It is linear in t, so the member's t_mean gives the posterior mean. */
static inline double vs_form_location(vs_linear_form form, double t)
{
    return form.mean - t * form.shrinkable_mean;
}

/* The degrees times the squared scale of the form's Student's t, given t. */
static inline double vs_form_square(const vs_member *member, vs_linear_form form, double t)
{
    const double variance = form.variance - t * form.shrinkable_variance;
    const double in_basis = (member->q + t * member->gain) * (variance > 0 ? variance : 0);

    /* A model with a null space has q = 0, so t cancels. */
    return in_basis + member->gain * (1 - t) * form.null_space_variance;
}

/* The posterior mean of that. */
static inline double vs_mean_form_square(const vs_member *member, vs_linear_form form)
{
    return vs_form_square(member, form, member->t_mean) -
           member->t_variance * member->gain * form.shrinkable_variance;
}

/* The posterior mean of sigma^2. */
static inline double vs_member_error_variance(const vs_member *member)
{
    return (member->q + member->t_mean * member->gain) * vs_variance_per_square(member->degrees);
}

/* Fills the slopes' means, and the lower triangle of their covariance by rows. */
vs_status vs_member_moments(vs_job *job, const vs_member *member, double *mean, double *covariance);

#endif
