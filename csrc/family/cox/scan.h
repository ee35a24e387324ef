/* Running sums down and up a column, a vector at a time, for *.simd.c files. Each sum keeps a given
 * share of the one before, so a share of 0 starts afresh. */
#ifndef VS_FAMILY_COX_SCAN_H
#define VS_FAMILY_COX_SCAN_H

#include "base/vector.h"

/* The lanes of `low` and then `high`, from lane `first` on. */
#if VS_LANES == 8
#define VS_WINDOW(low, high, first)                                                               \
    __builtin_shufflevector(low, high, first, (first) + 1, (first) + 2, (first) + 3, (first) + 4, \
                            (first) + 5, (first) + 6, (first) + 7)
#elif VS_LANES == 4
#define VS_WINDOW(low, high, first) \
    __builtin_shufflevector(low, high, first, (first) + 1, (first) + 2, (first) + 3)
#else
#define VS_WINDOW(low, high, first) __builtin_shufflevector(low, high, first, (first) + 1)
#endif

/* sum[i] = kept[i] sum[i - 1] + term[i], by doubling the span. `carry` holds the last sum so far in
 * every lane. */
VS_INLINE vs_vec vs_scan_down(vs_vec kept, vs_vec term, vs_vec *carry)
{
    const vs_vec zeros = vs_splat(0);
    const vs_vec ones = vs_splat(1);
#define VS_DOUBLE_SPAN(span)                                  \
    term += kept * VS_WINDOW(zeros, term, VS_LANES - (span)); \
    kept *= VS_WINDOW(ones, kept, VS_LANES - (span))
    VS_DOUBLE_SPAN(1);
#if VS_LANES >= 4
    VS_DOUBLE_SPAN(2);
#endif
#if VS_LANES == 8
    VS_DOUBLE_SPAN(4);
#endif
#undef VS_DOUBLE_SPAN
    const vs_vec sum = term + kept * *carry;
    *carry = vs_splat(term[VS_LANES - 1]) + vs_splat(kept[VS_LANES - 1]) * *carry;
    return sum;
}

/* sum[i] = kept[i] sum[i + 1] + term[i], likewise. */
VS_INLINE vs_vec vs_scan_up(vs_vec kept, vs_vec term, vs_vec *carry)
{
    const vs_vec zeros = vs_splat(0);
    const vs_vec ones = vs_splat(1);
#define VS_DOUBLE_SPAN(span)                     \
    term += kept * VS_WINDOW(term, zeros, span); \
    kept *= VS_WINDOW(kept, ones, span)
    VS_DOUBLE_SPAN(1);
#if VS_LANES >= 4
    VS_DOUBLE_SPAN(2);
#endif
#if VS_LANES == 8
    VS_DOUBLE_SPAN(4);
#endif
#undef VS_DOUBLE_SPAN
    const vs_vec sum = term + kept * *carry;
    *carry = vs_splat(term[0]) + vs_splat(kept[0]) * *carry;
    return sum;
}

/* Each row's value in the row before, given the vector before. */
VS_INLINE vs_vec vs_previous_rows(vs_vec before, vs_vec values)
{
    return VS_WINDOW(before, values, VS_LANES - 1);
}

#endif
