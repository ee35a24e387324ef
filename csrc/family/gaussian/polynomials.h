/* A table's values over one batch of stubs, as a polynomial in Q for each lane and rank.
 *
 * A stub's terms are the weakest, so its models have Q within a narrow range, on which log B is
 * smooth. Evaluating one short polynomial there takes a third of the time of a look-up, whose
 * coefficients each lane must fetch from another place. For *.simd.c files. */
#ifndef VS_FAMILY_GAUSSIAN_POLYNOMIALS_H
#define VS_FAMILY_GAUSSIAN_POLYNOMIALS_H

#include "base/vector.h"
#include "math/chebyshev.h"

#define vs_start_polynomials VS_PER_ISA(vs_start_polynomials)
#define vs_fit_polynomial VS_PER_ISA(vs_fit_polynomial)

/* The coefficients of the powers of x, lowest first. */
typedef struct {
    vs_vec terms[VS_CHEBYSHEV_TERMS];
} vs_polynomial;

/* What the polynomials of one batch share. Their variable is x = (Q - centre) scale. */
typedef struct {
    vs_vec centre, scale;
    size_t degree;                                                /* the highest so far */
    vs_vec nodes[VS_CHEBYSHEV_TERMS];                             /* as values of Q */
    double chebyshev[VS_CHEBYSHEV_TERMS][VS_CHEBYSHEV_TERMS / 2]; /* T_j at the upper nodes */
} vs_polynomials;

/* False if some lane's range is plainly too wide. */
bool vs_start_polynomials(vs_polynomials *all, vs_vec least_q, vs_vec most_q);

/* Through the values at the nodes. False unless it is within `tolerance` in every lane. */
bool vs_fit_polynomial(vs_polynomials *all, const vs_vec *values, vs_vec tolerance,
                       vs_polynomial *polynomial);

#endif
