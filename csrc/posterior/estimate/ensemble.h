/* A posterior over the slopes, ready to answer questions: a weighted sample of models, each with a
 * Gauss rule for its shrinkage, and the mean and covariance of the whole. All is in z's units.
 *
 * An ensemble lies in one block of the caller's memory, and refers to nothing outside it. */
#ifndef VS_POSTERIOR_ESTIMATE_ENSEMBLE_H
#define VS_POSTERIOR_ESTIMATE_ENSEMBLE_H

#include "family/degrees.h"
#include "posterior/average.h"
#include "posterior/estimate/units.h"

typedef struct {
    const vs_member *member;
    double t;
    double weight;
} vs_component;

/* Components, member by member in falling order of degrees. Their weights sum to 1. */
typedef struct {
    vs_component *components;
    size_t count;
    vs_student_runs by_degrees;
} vs_tier;

/* The first two tiers are resampled from the last, for work that is repeated on many rows. */
typedef enum { VS_COARSE, VS_FINE, VS_COMPLETE, VS_TIERS } vs_detail;

typedef struct {
    double most_degrees;  /* those of the null model */
    vs_student *students; /* by the degrees that a member's slopes use up; filled where needed */
    size_t student_count;
    const vs_student *typical; /* the one with the most weight */
    bool infinite_variance;    /* of what every member has: sigma, the intercept, a prediction */

    size_t columns;
    vs_member *members;
    size_t member_count;
    vs_tier tiers[VS_TIERS];

    size_t *active;      /* the columns whose slopes can be other than 0, ascending */
    size_t active_count; /* the columns whose slopes can be other than 0, ascending */
    size_t *place;       /* by column: where it is in `active` */

    bool exact;           /* the moments are those of the whole posterior, not of the sample */
    bool sampled;         /* there are too many components for all of them to be exact */
    double *mean;         /* by column */
    vs_matrix covariance; /* of the active columns; it has no data if they are too many */
    double variance;      /* the mean of sigma^2 */
    /* How far components disagree on sigma^2: the squared coefficients of variation of its scale
     * and of its degrees, added. */
    double scale_spread;

    /* Only in a family of known scale, and always from the sample. */
    size_t null_count; /* k0; otherwise 0 */
    double *noise;     /* the mean of that in units.h */
    double alpha;      /* the mean of the negative binomial's 1 / theta */
} vs_ensemble;

/* Whether a quantity's variance is reported as infinite, when this much of the ensemble's weight
 * gives it 2 degrees or fewer. Strictly any weight would do, but then a model too improbable to
 * move an interval would leave no SD to read. */
bool vs_reports_infinite_variance(const vs_ensemble *ensemble, double weight);

static inline bool vs_has_known_scale(const vs_ensemble *ensemble)
{
    return ensemble->null_count > 0;
}

/* The posterior means of all the coefficients, as vs_centred_coefficients gives them. */
vs_status vs_mean_coefficients(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                               double *coefficients);

typedef struct {
    const vs_problem *problem;
    vs_average average;
    uint64_t seed;
} vs_ensemble_source;

vs_status vs_measure_ensemble(vs_job *job, const vs_ensemble_source *source, size_t *bytes);

/* `ensemble` is the start of a zeroed block of the measured size, aligned for doubles. */
vs_status vs_build_ensemble(vs_job *job, const vs_ensemble_source *source, vs_ensemble *ensemble);

/* For ensemble.c: fills the moments, which start at 0, from the members. */
vs_status vs_sum_moments(vs_job *job, vs_ensemble *ensemble);

#endif
