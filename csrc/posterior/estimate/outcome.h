/* From the posterior of a linear predictor to that of the response's mean, and to a new response.
 *
 * Each component gives the inverse link of its location, with the delta method's variance. That is
 * nearer the truth than integrating over its normal: for a group's count or proportion under a flat
 * prior it is the exact posterior mean, and it stays sane where separation makes the normal wide.
 *
 * A new count is negative binomial, with the mixture's mean and variance. */
#ifndef VS_POSTERIOR_ESTIMATE_OUTCOME_H
#define VS_POSTERIOR_ESTIMATE_OUTCOME_H

#include "math/student.h"

typedef enum { VS_IDENTITY_LINK, VS_LOGIT_LINK, VS_LOG_LINK } vs_link;

/* The posterior of a probability or a rate. */
typedef struct {
    double mean;
    double complement; /* of a probability: 1 - mean, with all its digits */
    double sd;
} vs_mean_response;

double vs_inverse_link(vs_link link, double predictor);

/* The linear predictor is origin + unit times the mixture. The link is not the identity. */
VS_DECLARE_PER_ISA(void, vs_find_mean_response,
                   (const vs_mixture *mixture, vs_link link, double origin, double unit,
                    vs_mean_response *outcome));

/* The sum over the trials, each taken alone. */
double vs_successes_log_probability(vs_mean_response probability, double successes, double trials);

/* Its variance is mean + alpha mean^2. */
typedef struct {
    double mean;
    double alpha;
} vs_new_count;

/* `alpha` is that of a count whose rate is known: 0 for the Poisson. */
vs_new_count vs_new_count_of(vs_mean_response rate, double alpha);

double vs_count_sd(vs_new_count count);
double vs_count_log_probability(vs_new_count count, double y);

/* The least count with that probability at or below it. `standard` is the normal's quantile. */
double vs_count_quantile(vs_new_count count, double probability, double standard);

#endif
