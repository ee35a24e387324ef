/* Stubs side by side in vector lanes, for *.simd.c files. Lanes share only their shape, the widths
 * of their free terms; which terms those are, and what is already included, differ freely.
 *
 * A stub's models are its *leaves*. Bit b of a leaf's number says whether it holds free term b. */
#ifndef VS_FAMILY_STUBS_BATCH_H
#define VS_FAMILY_STUBS_BATCH_H

#include "base/vector.h"
#include "family/subtrees.h"
#include "model/tree/rotate.h"

#define vs_queue_stub VS_PER_ISA(vs_queue_stub)
#define vs_flush_queues VS_PER_ISA(vs_flush_queues)
#define vs_exclude_term VS_PER_ISA(vs_exclude_term)
#define vs_residuals_by_products VS_PER_ISA(vs_residuals_by_products)
#define vs_dilute_scores VS_PER_ISA(vs_dilute_scores)
#define vs_batch_residuals VS_PER_ISA(vs_batch_residuals)

/* Leaves are handled in groups, which differ in the lowest bits. A smaller stub is padded. */
enum { VS_GROUP_TERMS = 4, VS_GROUP = 1 << VS_GROUP_TERMS };

typedef struct {
    size_t size, columns;               /* included already; the columns are their rank */
    double cost[VS_MAX_STUB_TERMS + 1]; /* by the free terms added, without their own costs */
    size_t *terms;                      /* the included ones, then the free ones */
    size_t *positions;                  /* z's column at each position of the triangle */
} vs_lane;

typedef struct {
    size_t lanes; /* in use */
    size_t terms, columns;
    size_t width[VS_MAX_STUB_TERMS];
    bool plain;       /* a whole group or more, with no costs and nothing singular */
    vs_vec *triangle; /* packed as by vs_whole_triangle */
    vs_vec min_pivot[VS_MAX_STUB_COLUMNS + 1], cost[VS_MAX_STUB_TERMS];
    vs_lane lane[VS_LANES];
} vs_batch;

/* Stubs wait by their number of terms, until their lanes are full. One for each thread. */
typedef struct {
    const vs_pass *pass;
    vs_status (*process)(void *data, vs_batch *batch);
    void *data;
    bool whole; /* triangles hold the included columns too, above the free ones */
    vs_batch *batches[VS_MAX_STUB_TERMS + 1];
    vs_vec *scratch;          /* a triangle for each level of a stub */
    vs_vec *log_determinants; /* by leaf; this and the next only under dilution */
    vs_vec *pivots;
} vs_queues;

vs_status vs_queue_stub(vs_queues *queues, const vs_tree *tree, const vs_node *stub);
vs_status vs_flush_queues(vs_queues *queues);

VS_INLINE size_t vs_packed_row(size_t position)
{
    return position * (position + 1) / 2;
}

VS_INLINE size_t vs_leaf_count(const vs_batch *batch)
{
    return batch->terms < VS_GROUP_TERMS ? VS_GROUP : (size_t)1 << batch->terms;
}

VS_INLINE size_t vs_leaf_size(size_t leaf)
{
    const uint64_t by_nibble = 0x4332322132212110;
    _Static_assert(VS_MAX_STUB_TERMS <= 12, "a leaf's number has three nibbles");
    return (by_nibble >> 4 * (leaf & 15) & 15) + (by_nibble >> 4 * (leaf >> 4 & 15) & 15) +
           (by_nibble >> 4 * (leaf >> 8 & 15) & 15);
}

/* Lists a leaf's terms, the included ones first, and returns their number. */
VS_INLINE size_t vs_leaf_terms(const vs_lane *lane, size_t leaf, size_t *terms)
{
    size_t size = lane->size;
    memcpy(terms, lane->terms, size * sizeof *terms);
    for (; leaf != 0; leaf &= leaf - 1)
        terms[size++] = lane->terms[lane->size + (size_t)__builtin_ctzl(leaf)];
    return size;
}

/* Adds row `source` of `from` to rows `order` down to 1 of `base`, giving those of `to` and Q. */
VS_INLINE vs_vec vs_add_lane_rows(const vs_vec *from, size_t source, const vs_vec *base,
                                  size_t order, vs_vec q, vs_vec *to, vs_vec *moving)
{
    vs_vec weight = from[vs_packed_row(source) + source];
    const vs_vec *x = from + vs_packed_row(source);
#pragma GCC unroll 7
    for (size_t i = order; i > 0; i--, x = moving) {
        const vs_vec *row = base + vs_packed_row(i);
        const vs_vec lead = x[i];
        VS_ROTATION(vs_vec, row[i], lead, weight);
        to[vs_packed_row(i) + i] = new_pivot;
#pragma GCC unroll 7
        for (size_t j = 0; j < i; j++) {
            const vs_vec u = row[j];
            const vs_vec old_x = x[j];
            moving[j] = old_x - lead * u;
            to[vs_packed_row(i) + j] = keep * u + take * old_x;
        }
    }
    return q + weight * x[0] * x[0];
}

/* Fills rows 1 to order - width of `to` with the triangle `from` less its last term, and returns
 * what Q becomes. */
vs_vec vs_exclude_term(const vs_vec *from, size_t order, size_t width, vs_vec q, vs_vec *to);

/* The Q of every leaf; infinity for one that is singular or only padding. */
void vs_batch_residuals(const vs_queues *queues, const vs_batch *batch, vs_vec *q);

/* For vs_batch_residuals, on a plain batch: false if it is too ill-conditioned for this quicker
 * way. */
bool vs_residuals_by_products(const vs_queues *queues, const vs_batch *batch, vs_vec *q);

/* Under dilution, takes from each leaf's score what its free terms add to its cost, and finds the
 * largest score of each size again. */
vs_status vs_dilute_scores(vs_queues *queues, const vs_batch *batch, vs_vec *scores,
                           vs_vec *largest);

#endif
