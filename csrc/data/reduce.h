/* Reduces the data to what every search works on, after which n no longer matters.
 *
 * Let W hold the square roots of the weights, and let each column have its `centre` taken off.
 * With Q0 and Q1 orthonormal, and orthogonal to each other,
 *
 *     W [1, kept fixed columns] = Q0 null_factor
 *     W [candidates, y]         = Q0 projection + Q1 z diag(length)
 *
 * So z holds the candidates and the response with the null model projected out, at length 1. Tall
 * data give a z with about as many rows as columns; wide data, one with n - k0 rows. */
#ifndef VS_DATA_REDUCE_H
#define VS_DATA_REDUCE_H

#include "data/rank.h"

typedef struct {
    size_t rows;
    const vs_matrix *weights; /* positive; NULL for equal ones */
    const vs_matrix *columns; /* vectors: the fixed ones, the candidates, then the response */
    size_t fixed, candidates;

    /* NULL, or by column the size of what data/absorb/absorb.h took off, which left its rounding.
     */
    const double *absorbed_spread;
} vs_data;

/* Every array belongs to the job, except z. */
typedef struct {
    vs_matrix z;    /* a column with nothing left is all zeros */
    double *length; /* of each column of z; 0 if nothing is left */
    double *centre; /* of each column of the data: its mean, to within rounding */
    size_t k0;
    size_t *kept_fixed; /* the k0 - 1 that do not depend on earlier ones */
    vs_matrix null_factor, projection;
    double q_floor; /* a smaller Q is rounding, and counts as this */
    vs_rank rank;
} vs_reduction;

/* The shape of the packed matrix that vs_reduce works in, and leaves z at the start of. */
vs_matrix vs_reduction_space(const vs_data *data);

vs_status vs_reduce(vs_job *job, const vs_data *data, vs_matrix space, vs_reduction *result);

/* A *root* has the centred cross products of some data, but not their rows. */
typedef struct {
    size_t n;             /* the rows that it stands for, which outnumber its own */
    const double *centre; /* their means */
    double rounding;      /* the squared error in a column of length 1 */
    double q_floor;
    vs_rank_rule rank;
} vs_root_origin;

/* The same for a root, which has no weights. `space` has a row more than it, and a column more. */
vs_status vs_reduce_root(vs_job *job, const vs_data *root, vs_root_origin origin, vs_matrix space,
                         vs_reduction *result);

#endif
