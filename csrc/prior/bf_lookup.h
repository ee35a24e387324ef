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

/* Loads the pieces of lanes `lane`, `lane` + 2, ... so that pairs[i] holds terms 2i and 2i + 1 of
 * each, side by side. Plain loads and shuffles are several times quicker than gather instructions.
 */
VS_INLINE void vs_load_term_pairs(const uint64_t *address, int lane, vs_vec *pairs)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses were worked out in vector lanes. */
#define VS_PIECE(type, step) ((const type *)(uintptr_t)address[lane + (step)])
#if VS_LANES == 8
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        const vs_vec low = _mm512_insertf64x4(_mm512_castpd256_pd512(VS_PIECE(__m256d, 0)[half]),
                                              VS_PIECE(__m256d, 2)[half], 1);
        const vs_vec high = _mm512_insertf64x4(_mm512_castpd256_pd512(VS_PIECE(__m256d, 4)[half]),
                                               VS_PIECE(__m256d, 6)[half], 1);
        pairs[2 * half] = _mm512_shuffle_f64x2(low, high, 0x88);
        pairs[2 * half + 1] = _mm512_shuffle_f64x2(low, high, 0xdd);
    }
#else
#pragma GCC unroll 4
    for (int i = 0; i < VS_PIECE_TERMS / 2; i++)
#if VS_LANES == 4
        pairs[i] = _mm256_set_m128d(VS_PIECE(__m128d, 2)[i], VS_PIECE(__m128d, 0)[i]);
#else
        pairs[i] = VS_PIECE(vs_vec, 0)[i];
#endif
#endif
#undef VS_PIECE
}

/* The even and the odd part of those lanes' polynomials, side by side. */
VS_INLINE vs_vec vs_even_and_odd_parts(const uint64_t *address, int lane, vs_vec x_squared)
{
    vs_vec pairs[VS_PIECE_TERMS / 2];
    vs_load_term_pairs(address, lane, pairs);
    return ((pairs[3] * x_squared + pairs[2]) * x_squared + pairs[1]) * x_squared + pairs[0];
}

/* NaN in the lanes whose piece is not there. A hot loop does best to locate many places first, so
 * that their addresses are read back from memory. */
VS_INLINE vs_vec vs_bf_evaluate(const vs_bf_place *place)
{
    const uint64_t *address = (const uint64_t *)&place->address;
    const vs_vec x = place->offset, square = x * x;
    const vs_vec first = vs_even_and_odd_parts(address, 0, VS_EVENS(square, square));
    const vs_vec second = vs_even_and_odd_parts(address, 1, VS_ODDS(square, square));
    return VS_ODDS(first, second) * x + VS_EVENS(first, second);
}

/* Builds what is missing and evaluates again. Integrating directly only where that fails keeps
 * each value the same to the last bit, whichever look-up came first. */
static __attribute__((noinline, unused)) vs_vec vs_bf_build(vs_bf_table *table,
                                                            const vs_bf_lanes *lanes, vs_vec q)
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
