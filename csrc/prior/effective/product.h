/* Products of generating polynomials, with every coefficient held as its logarithm.
 *
 * A factor stands for a group of terms. inside[k] is the summed weight of its subsets of k terms;
 * outside[k] is what all else, the prior on size included, multiplies such a subset's weight by. */
#ifndef VS_PRIOR_EFFECTIVE_PRODUCT_H
#define VS_PRIOR_EFFECTIVE_PRODUCT_H

#include "base/job.h"

typedef struct {
    size_t degree;
    double *inside;
    double *outside;
} vs_factor;

/* A binary tree, in which node i is the product of nodes 2i and 2i + 1. The job owns its memory. */
typedef struct {
    vs_job *job;
    size_t count;
    vs_factor *nodes;
    vs_factor *factors; /* the leaves */
    vs_factor *whole;   /* the root */
} vs_product;

/* For one or more groups of the given numbers of terms. No degree is above `top`. */
vs_status vs_product_start(vs_job *job, const size_t *terms, size_t count, size_t top,
                           vs_product *product);
void vs_product_free(vs_product *product);

/* From the factors' insides to the whole's. */
vs_status vs_multiply_out(const vs_product *product);

/* From the whole's outside to the factors'. */
vs_status vs_pass_down(const vs_product *product);

/* The log of the sum of inside times outside, which is the same in every node. */
double vs_log_total(const vs_factor *factor);

/* Fills the inside for terms that are free to enter, and all have one cost. */
void vs_set_binomial(const vs_factor *factor, size_t terms, double cost);

/* The inclusion probability of each of those terms. */
double vs_binomial_inclusion(const vs_factor *factor, size_t terms);

#endif
