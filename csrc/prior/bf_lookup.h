/* Reads a vector of log Bayes factors from a table (prior/bf_table.h), for *.simd.c files. */
#ifndef VS_PRIOR_BF_LOOKUP_H
#define VS_PRIOR_BF_LOOKUP_H

#include "base/vector.h"
#include "prior/bf_table.h"

/* A row of one table for each lane. */
typedef struct {
    vs_vec top;
    vs_bits origin;
    const vs_bf_row *row[VS_LANES];
} vs_bf_lanes;

VS_INLINE void vs_set_bf_lane(vs_bf_lanes *lanes, int lane, const vs_bf_row *row)
{
    lanes->top[lane] = row->top;
    lanes->origin[lane] = row->origin;
    lanes->row[lane] = row;
}

/* The same row in every lane. */
VS_INLINE vs_bf_lanes vs_bf_lanes_of(const vs_bf_row *row)
{
    vs_bf_lanes lanes;
    for (int lane = 0; lane < VS_LANES; lane++)
        vs_set_bf_lane(&lanes, lane, row);
    return lanes;
}

/* Where each lane's piece is, and how far into it Q lies. */
typedef struct {
    vs_bits address;
    vs_vec offset;
} vs_bf_place;

VS_INLINE vs_bf_place vs_bf_locate(const vs_bf_table *table, const vs_bf_lanes *lanes, vs_vec q)
{
    const vs_vec odds = lanes->top / vs_max(vs_min(q, vs_splat(1)), vs_splat(table->least_q)) - 1;
    const vs_bits start = (vs_bits)odds & (~(uint64_t)0 << table->shift);
    _Static_assert(sizeof(vs_piece) == 1 << 6, "the shift below multiplies by a piece's size");
    return (vs_bf_place){lanes->origin + (start >> (table->shift - 6)), odds - (vs_vec)start};
}

#if VS_LANES == 8
#define VS_EVENS(a, b) __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14)
#define VS_ODDS(a, b) __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15)
#elif VS_LANES == 4
#define VS_EVENS(a, b) __builtin_shufflevector(a, b, 0, 4, 2, 6)
#define VS_ODDS(a, b) __builtin_shufflevector(a, b, 1, 5, 3, 7)
#else
#define VS_EVENS(a, b) __builtin_shufflevector(a, b, 0, 2)
#define VS_ODDS(a, b) __builtin_shufflevector(a, b, 1, 3)
#endif

/* Loads four terms from `first` on, of the pieces in lanes `lane`, `lane` + 2, ... The first two
 * of each go side by side in pairs[0], and the next two in pairs[1]. Plain loads and shuffles are
 * several times quicker than gather instructions. */
VS_INLINE void vs_load_term_pairs(const uint64_t *address, int lane, int first, vs_vec *pairs)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses were worked out in vector lanes. */
#define VS_TERMS_OF(type, which, from) (*(const type *)((const double *)(uintptr_t)address[which] + (from)))
#if VS_LANES == 8
    typedef double four __attribute__((vector_size(32)));
    const vs_vec low = (vs_vec)_mm512_insertf64x4(_mm512_castpd256_pd512(VS_TERMS_OF(four, lane, first)), VS_TERMS_OF(four, lane + 2, first), 1);
    const vs_vec high = (vs_vec)_mm512_insertf64x4(_mm512_castpd256_pd512(VS_TERMS_OF(four, lane + 4, first)), VS_TERMS_OF(four, lane + 6, first), 1);
    pairs[0] = __builtin_shufflevector(low, high, 0, 1, 4, 5, 8, 9, 12, 13);
    pairs[1] = __builtin_shufflevector(low, high, 2, 3, 6, 7, 10, 11, 14, 15);
#elif VS_LANES == 4
    pairs[0] = _mm256_set_m128d(VS_TERMS_OF(__m128d, lane + 2, first), VS_TERMS_OF(__m128d, lane, first));
    pairs[1] = _mm256_set_m128d(VS_TERMS_OF(__m128d, lane + 2, first + 2), VS_TERMS_OF(__m128d, lane, first + 2));
#else
    pairs[0] = VS_TERMS_OF(vs_vec, lane, first);
    pairs[1] = VS_TERMS_OF(vs_vec, lane, first + 2);
#endif
#undef VS_TERMS_OF
}

VS_INLINE vs_vec vs_four_terms(const uint64_t *address, int first, vs_vec x, vs_vec x_squared)
{
    vs_vec even_lanes[2], odd_lanes[2];
    vs_load_term_pairs(address, 0, first, even_lanes);
    vs_load_term_pairs(address, 1, first, odd_lanes);
    const vs_vec low = VS_ODDS(even_lanes[0], odd_lanes[0]) * x + VS_EVENS(even_lanes[0], odd_lanes[0]);
    const vs_vec high = VS_ODDS(even_lanes[1], odd_lanes[1]) * x + VS_EVENS(even_lanes[1], odd_lanes[1]);
    return high * x_squared + low;
}

/* NaN in the lanes whose piece is not there. A hot loop does best to locate many places first, so
 * that their addresses are read back from memory. */
VS_INLINE vs_vec vs_bf_evaluate(const vs_bf_place *place)
{
    const uint64_t *address = (const uint64_t *)&place->address;
    const vs_vec x = place->offset, x_squared = x * x;
    return vs_four_terms(address, 4, x, x_squared) * (x_squared * x_squared) + vs_four_terms(address, 0, x, x_squared);
}

/* Builds what is missing and evaluates again. Integrating directly only where that fails keeps
 * each value the same to the last bit, whichever look-up came first. */
static __attribute__((noinline, unused)) vs_vec vs_bf_build(vs_bf_table *table, const vs_bf_lanes *lanes, vs_vec q)
{
    const vs_bf_place place = vs_bf_locate(table, lanes, q);
    vs_vec value = vs_bf_evaluate(&place), slow = value;
    for (int lane = 0; lane < VS_LANES; lane++)
        if (isnan(value[lane]))
            slow[lane] = vs_bf_table_at(table, lanes->row[lane], q[lane]);
    value = vs_bf_evaluate(&place);
    return vs_select(value <= INFINITY, value, slow);
}

/* The whole look-up. */
VS_INLINE vs_vec vs_bf_lookup(vs_bf_table *table, const vs_bf_lanes *lanes, vs_vec q)
{
    const vs_bf_place place = vs_bf_locate(table, lanes, q);
    const vs_vec value = vs_bf_evaluate(&place);
    return vs_any_nan(value) ? vs_bf_build(table, lanes, q) : value;
}

#endif
