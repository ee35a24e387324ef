/* The null model's coefficients in a family of known scale: see vs_null_part in family/member.h. */
#ifndef VS_POSTERIOR_ESTIMATE_NULL_PART_H
#define VS_POSTERIOR_ESTIMATE_NULL_PART_H

#include "family/member.h"

/* Each adds to the `noise` of units.h. This one adds a multiple of its posterior mean. */
static inline void vs_add_mean_noise(const vs_member *member, double multiple, double *noise)
{
    const vs_null_part *null = &member->null;
    for (size_t j = 0; j < null->root.rows; j++) {
        double mean = null->shift[j];
        for (size_t i = 0; i < null->lean.columns; i++)
            mean += *vs_at(null->lean, j, i) * (1 - member->t_mean) * member->score[i];
        noise[j] += multiple * mean;
    }
}

/* Adds a multiple of one column of `lean` or `root`. */
static inline void vs_add_noise(vs_matrix loadings, size_t column, double multiple, double *noise)
{
    for (size_t j = 0; j < loadings.rows; j++)
        noise[j] += multiple * *vs_at(loadings, j, column);
}

#endif
