/* The tree below a batch of stubs, by elimination in their cross products. That takes a third of
 * the arithmetic of rotations, but squares the condition number, so only well-conditioned stubs
 * take it.
 *
 * Here it is leaving a term out that only shortens the matrix, and taking it in that is work. */
#include "family/stubs/batch.h"

enum { MOST_ROWS = VS_MAX_STUB_COLUMNS + 1, MOST_UNROLLED_WIDTH = 3 };

/* Errors in Q may be this many times those of rotations; or more with few rows, so long as log B,
 * whose error is n times as large, keeps the accuracy of its table. */
static const double HARMLESS_LOSS = 8, LOSS_TIMES_ROWS = 1e5;

static void form_products(const vs_vec *triangle, size_t order, vs_vec *products)
{
    for (size_t i = 0; i <= order; i++) {
        const vs_vec *row = triangle + vs_packed_row(i);
        for (size_t a = 0; a < i; a++) {
            const vs_vec scaled = row[i] * row[a];
            for (size_t b = 0; b <= a; b++)
                products[vs_packed_row(a) + b] += scaled * row[b];
            products[vs_packed_row(i) + a] = scaled;
        }
        products[vs_packed_row(i) + i] = row[i];
    }
}

/* The sum of the columns' variance inflation factors, which bounds the inverse of the least
 * eigenvalue of their correlations. */
static vs_vec total_inflation(const vs_vec *triangle, const vs_vec *products, size_t order)
{
    vs_vec total = {0};
    vs_vec solved[MOST_ROWS];
    for (size_t first = 1; first <= order; first++) {
        vs_vec square = products[vs_packed_row(first) + first];
        solved[first] = vs_splat(1);
        for (size_t i = first + 1; i <= order; i++) {
            const vs_vec *row = triangle + vs_packed_row(i);
            vs_vec sum = {0};
            for (size_t j = first; j < i; j++)
                sum -= row[j] * solved[j];
            solved[i] = sum;
            square += sum * sum * products[vs_packed_row(i) + i];
        }
        total += square / triangle[vs_packed_row(first) + first];
    }
    return total;
}

/* Fills `to` with the products of positions below `order`, once that position is projected out. The
 * two may be the same. */
VS_INLINE void eliminate(const vs_vec *from, size_t order, vs_vec *to)
{
    const vs_vec *pivot_row = from + vs_packed_row(order);
    const vs_vec reciprocal = 1 / pivot_row[order];
#pragma GCC unroll 8
    for (size_t a = 0; a < order; a++) {
        const vs_vec multiplier = pivot_row[a] * reciprocal;
#pragma GCC unroll 8
        for (size_t b = 0; b <= a; b++)
            to[vs_packed_row(a) + b] = from[vs_packed_row(a) + b] - multiplier * pivot_row[b];
    }
}

VS_INLINE void include(const vs_vec *from, size_t order, size_t width, vs_vec *to)
{
    eliminate(from, order, to);
#pragma GCC unroll 2
    for (size_t done = 1; done < width; done++)
        eliminate(to, order - done, to);
}

/* The last levels, where nearly all the work is, are unrolled for terms of equal width. */
VS_INLINE void last_0(const vs_vec *products, size_t width, vs_vec *leaves)
{
    (void)width;
    leaves[0] = products[0];
}

#define DEFINE_LEVEL(terms, below)                                                           \
    VS_INLINE void last_##terms(const vs_vec *products, size_t width, vs_vec *leaves)        \
    {                                                                                        \
        vs_vec smaller[(terms)*MOST_UNROLLED_WIDTH * ((terms)*MOST_UNROLLED_WIDTH + 1) / 2]; \
        last_##below(products, width, leaves);                                               \
        include(products, (terms)*width, width, smaller);                                    \
        last_##below(smaller, width, leaves + (1 << (below)));                               \
    }

DEFINE_LEVEL(1, 0)
DEFINE_LEVEL(2, 1)
DEFINE_LEVEL(3, 2)
DEFINE_LEVEL(4, 3)
DEFINE_LEVEL(5, 4)
DEFINE_LEVEL(6, 5)

static __attribute__((noinline)) void six_of_width_1(const vs_vec *products, vs_vec *leaves)
{
    last_6(products, 1, leaves);
}

static __attribute__((noinline)) void four_of_width_2(const vs_vec *products, vs_vec *leaves)
{
    last_4(products, 2, leaves);
}

static __attribute__((noinline)) void three_of_width_3(const vs_vec *products, vs_vec *leaves)
{
    last_3(products, 3, leaves);
}

/* `even_terms` of the lowest terms have the same width. */
static void descend(const vs_batch *batch, size_t even_terms, size_t terms, size_t order,
                    const vs_vec *products, vs_vec *scratch, vs_vec *leaves)
{
    const size_t even_width = terms <= even_terms ? batch->width[0] : 0;
    if (terms == 0) {
        leaves[0] = products[0];
    } else if (terms == 6 && even_width == 1) {
        six_of_width_1(products, leaves);
    } else if (terms == 4 && even_width == 2) {
        four_of_width_2(products, leaves);
    } else if (terms == 3 && even_width == 3) {
        three_of_width_3(products, leaves);
    } else {
        const size_t rest = order - batch->width[terms - 1];
        descend(batch, even_terms, terms - 1, rest, products, scratch, leaves);
        include(products, order, order - rest, scratch);
        descend(batch, even_terms, terms - 1, rest, scratch, scratch + vs_packed_row(rest + 1),
                leaves + ((size_t)1 << (terms - 1)));
    }
}

bool vs_residuals_by_products(const vs_queues *queues, const vs_batch *batch, vs_vec *q)
{
    vs_vec products[MOST_ROWS * (MOST_ROWS + 1) / 2];
    form_products(batch->triangle, batch->columns, products);
    const vs_vec least_q = batch->triangle[0];
    const vs_vec inflation = total_inflation(batch->triangle, products, batch->columns);
    const vs_vec loss = (products[0] + (products[0] - least_q) * inflation) / least_q;
    if (vs_any(~(loss < HARMLESS_LOSS + LOSS_TIMES_ROWS / (double)queues->pass->problem->n)))
        return false;

    size_t even_terms = 1;
    while (even_terms < batch->terms && batch->width[even_terms] == batch->width[0])
        even_terms++;
    descend(batch, even_terms, batch->terms, batch->columns, products, queues->scratch, q);
    return true;
}
