/* FBF's fast path, for *.simd.c files: a model in each vector lane.
 *
 * A model comes as the square-root-free triangle L' D L of its Gram matrix, which is X'X, or X X'
 * if it is saturated. The determinant is the product of the pivots, and s_min^2 is one over the
 * largest eigenvalue of the inverse. A largest eigenvalue is well conditioned, so a tiny s_min
 * keeps the accuracy that QR gave it. No lane's result depends on another lane. */
#ifndef VS_FAMILY_FBF_LANES_H
#define VS_FAMILY_FBF_LANES_H

#include "base/vector.h"
#include "family/fbf/scratch.h"

#define vs_fbf_make_room VS_PER_ISA(vs_fbf_make_room)
#define vs_fbf_take_columns VS_PER_ISA(vs_fbf_take_columns)
#define vs_fbf_score_lanes VS_PER_ISA(vs_fbf_score_lanes)
#define vs_largest_eigenvalue VS_PER_ISA(vs_largest_eigenvalue)

/* Start it as {.job, .data}, in memory from vs_alloc. Its arrays belong to the job. */
typedef struct {
    vs_job *job;
    vs_fbf_data data;
    size_t used; /* lanes; whoever has read the results sets it to 0 */
    size_t k[VS_LANES];
    const size_t *columns[VS_LANES]; /* the caller's lists; only saturated models need them */

    /* Row i, from element i (i + 1) / 2, has i multipliers and then its pivot. Position 0 is the
     * response. Scoring uses it up. */
    vs_vec *triangle;

    /* Results. Lanes with a smaller Gram matrix are padded with zeros. */
    size_t order;
    vs_vec *inverse;     /* of the Gram matrix: its lower triangle, by rows */
    vs_vec *slopes;      /* unless saturated */
    vs_vec q;            /* not below the floor, but 0 if saturated */
    vs_vec least;        /* s_min^2 */
    vs_vec slope_square; /* |b|^2 */
    vs_vec log_bf;

    size_t room;
    vs_vec *work;
    double *log_constants; /* by k; 0 until needed */
    vs_vec *panel;         /* the vectors being made orthogonal */
    size_t panel_room;
} vs_fbf_lanes;

VS_INLINE size_t vs_lower_row(size_t row)
{
    return row * (row + 1) / 2;
}

/* product = A v, for the leading `order` rows of a symmetric A, given as its lower triangle. */
VS_INLINE void vs_multiply_symmetric(const vs_vec *matrix, size_t order, const vs_vec *v,
                                     vs_vec *product)
{
    for (size_t i = 0; i < order; matrix += ++i) {
        const vs_vec own = v[i];
        vs_vec sum = matrix[i] * own;
        for (size_t j = 0; j < i; j++) {
            sum += matrix[j] * v[j];
            product[j] += matrix[j] * own;
        }
        product[i] = sum;
    }
}

/* For loops that spend about row^2 steps on each row. */
VS_INLINE vs_status vs_poll_at_row(vs_job *job, size_t row)
{
    return row >= 64 ? vs_poll(job) : VS_OK;
}

/* Makes room for a model of k columns, and keeps those in the lanes. */
vs_status vs_fbf_make_room(vs_fbf_lanes *lanes, size_t k);

/* Puts a model in the next lane, with columns[i - 1] at position i, and counts it in `used` unless
 * it is plainly singular. For k < N a caller may instead fill `triangle` and `k` itself. */
vs_status vs_fbf_take_columns(vs_fbf_lanes *lanes, const size_t *columns, size_t k);

vs_status vs_fbf_score_lanes(vs_fbf_lanes *lanes);

/* Of the symmetric positive definite matrix in each lane, given as its lower triangle by rows and
 * padded with zeros from that lane's `orders` to `order`. It uses up the matrix, and 3 `order`
 * vectors of work. */
vs_status vs_largest_eigenvalue(vs_job *job, vs_vec *matrix, size_t order, vs_vec orders,
                                vs_vec *work, vs_vec *largest);

#endif
