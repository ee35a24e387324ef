/* The tree below a batch of stubs, by rotations in vector lanes. */
#include "family/stubs/batch.h"

/* With fewer, forming the cross products costs more than they save. */
enum { TERMS_FOR_PRODUCTS = 9 };

vs_vec vs_exclude_term(const vs_vec *from, size_t order, size_t width, vs_vec q, vs_vec *to)
{
    vs_vec moving[VS_MAX_STUB_COLUMNS];
    for (size_t source = order; source > order - width; source--)
        q = vs_add_lane_rows(from, source, source == order ? from : to, order - width, q, to,
                             moving);
    return q;
}

/* Q for the models that include row i: infinity where that is singular. */
VS_INLINE vs_vec including(const vs_vec *rows, size_t i, const vs_vec *min_pivot, vs_vec q)
{
    return min_pivot ? vs_select(rows[vs_packed_row(i) + i] > min_pivot[i], q, vs_splat(INFINITY))
                     : q;
}

/* The last levels, where nearly all the work is, are unrolled so that triangles stay in registers.
 */
VS_INLINE void last_1(const vs_vec *rows, const vs_vec *min_pivot, vs_vec q, vs_vec *leaves)
{
    leaves[1] = including(rows, 1, min_pivot, q);
    leaves[0] = vs_add_lane_rows(rows, 1, NULL, 0, q, NULL, NULL);
}

#define DEFINE_LEVEL(order, below)                                                              \
    VS_INLINE void last_##order(const vs_vec *rows, const vs_vec *min_pivot, vs_vec q,          \
                                vs_vec *leaves)                                                 \
    {                                                                                           \
        vs_vec smaller[(order) * ((order) + 1) / 2], moving[order];                             \
        const vs_vec larger_q = vs_add_lane_rows(rows, order, rows, below, q, smaller, moving); \
        last_##below(rows, min_pivot, including(rows, order, min_pivot, q),                     \
                     leaves + (1 << (below)));                                                  \
        last_##below(smaller, min_pivot, larger_q, leaves);                                     \
    }

DEFINE_LEVEL(2, 1)
DEFINE_LEVEL(3, 2)
DEFINE_LEVEL(4, 3)
DEFINE_LEVEL(5, 4)

/* One term of any width. */
VS_INLINE void last_term(const vs_batch *batch, const vs_vec *rows, vs_vec q, vs_vec *leaves)
{
    leaves[0] = leaves[1] = q;
    for (size_t i = batch->width[0]; i > 0; i--) {
        leaves[1] = including(rows, i, batch->min_pivot, leaves[1]);
        leaves[0] = vs_add_lane_rows(rows, i, NULL, 0, leaves[0], NULL, NULL);
    }
}

static __attribute__((noinline)) void plain_5(const vs_vec *rows, vs_vec q, vs_vec *leaves)
{
    last_5(rows, NULL, q, leaves);
}

#define DEFINE_PLAIN_LEVEL(order, below)                                                           \
    static                                                                                         \
        __attribute__((noinline)) void plain_##order(const vs_vec *rows, vs_vec q, vs_vec *leaves) \
    {                                                                                              \
        vs_vec smaller[(order) * ((order) + 1) / 2], moving[order];                                \
        const vs_vec larger_q = vs_add_lane_rows(rows, order, rows, below, q, smaller, moving);    \
        plain_##below(rows, q, leaves + (1 << (below)));                                           \
        plain_##below(smaller, larger_q, leaves);                                                  \
    }

DEFINE_PLAIN_LEVEL(6, 5)
DEFINE_PLAIN_LEVEL(7, 6)
DEFINE_PLAIN_LEVEL(8, 7)

static __attribute__((noinline)) void last_checked(const vs_vec *rows, const vs_vec *min_pivot,
                                                   vs_vec q, vs_vec *leaves)
{
    last_4(rows, min_pivot, q, leaves);
}

static void descend(const vs_batch *batch, size_t terms, size_t order, const vs_vec *rows, vs_vec q,
                    vs_vec *scratch, vs_vec *leaves)
{
    if (order == terms && order >= 5 && order <= 8 && batch->plain) {
        static void (*const PLAIN[])(const vs_vec *, vs_vec, vs_vec *) = {plain_5, plain_6, plain_7,
                                                                          plain_8};
        PLAIN[order - 5](rows, q, leaves);
    } else if (order == 4 && terms == 4) {
        last_checked(rows, batch->min_pivot, q, leaves);
    } else if (terms == 1) {
        last_term(batch, rows, q, leaves);
    } else {
        const size_t width = batch->width[terms - 1];
        const size_t rest = order - width;
        const vs_vec larger_q = vs_exclude_term(rows, order, width, q, scratch);
        vs_vec *deeper = scratch + vs_packed_row(rest + 1);
        for (size_t i = order; i > rest && !batch->plain; i--)
            q = including(rows, i, batch->min_pivot, q);
        descend(batch, terms - 1, rest, rows, q, deeper, leaves + ((size_t)1 << (terms - 1)));
        descend(batch, terms - 1, rest, scratch, larger_q, deeper, leaves);
    }
}

void vs_batch_residuals(const vs_queues *queues, const vs_batch *batch, vs_vec *q)
{
    if (batch->plain && batch->terms >= TERMS_FOR_PRODUCTS &&
        vs_residuals_by_products(queues, batch, q))
        return;
    for (size_t leaf = (size_t)1 << batch->terms; leaf < VS_GROUP; leaf++)
        q[leaf] = vs_splat(INFINITY);
    q[0] = batch->triangle[0];
    if (batch->terms > 0)
        descend(batch, batch->terms, batch->columns, batch->triangle, q[0], queues->scratch, q);
}
