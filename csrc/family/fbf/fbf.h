/* Normal errors, under Maruyama and George's full Bayes factor (their eq. 8).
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

#include "family/family.h"

/* NULL when the job has failed. */
const vs_family *vs_fbf_family(vs_job *job);

#endif
