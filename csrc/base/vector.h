/* Vectors of doubles as wide as the instruction set being compiled, for *.simd.c files. */
#ifndef VS_BASE_VECTOR_H
#define VS_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/isa.h"

/* The header of every instruction takes longer to read than most kernels take to compile. */
#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h>
#endif

#if defined(__AVX512F__)
#define VS_LANES 8
#define VS_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#define VS_LANES 4
#define VS_INTRINSIC(name) _mm256_##name
#else
#define VS_LANES 2
#define VS_INTRINSIC(name) _mm_##name
#endif

#define VS_INLINE static inline __attribute__((always_inline))

typedef double vs_vec __attribute__((vector_size(8 * VS_LANES)));
typedef uint64_t vs_bits __attribute__((vector_size(8 * VS_LANES)));
typedef __typeof__((vs_vec){0} < (vs_vec){0}) vs_mask; /* all ones in the lanes that are true */

VS_INLINE vs_vec vs_splat(double x)
{
    return x - (vs_vec){0};
}

VS_INLINE vs_vec vs_load(const double *from)
{
    vs_vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

VS_INLINE void vs_store(double *to, vs_vec v)
{
    memcpy(to, &v, sizeof v);
}

VS_INLINE vs_vec vs_select(vs_mask mask, vs_vec yes, vs_vec no)
{
    return (vs_vec)((mask & (vs_mask)yes) | (~mask & (vs_mask)no));
}

/* The first `count` lanes of v, and zeros after them. */
VS_INLINE vs_vec vs_first_lanes(vs_vec v, size_t count)
{
    static const double numbers[VS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};
    return vs_select(vs_load(numbers) < (double)(int64_t)count, v, vs_splat(0));
}

VS_INLINE vs_vec vs_abs(vs_vec x)
{
    return (vs_vec)((vs_bits)x << 1 >> 1);
}

/* Like the instructions, these two give b when either is NaN. */
VS_INLINE vs_vec vs_max(vs_vec a, vs_vec b)
{
#ifdef __x86_64__
    return VS_INTRINSIC(max_pd)(a, b);
#else
    return vs_select(a > b, a, b);
#endif
}

VS_INLINE vs_vec vs_min(vs_vec a, vs_vec b)
{
#ifdef __x86_64__
    return VS_INTRINSIC(min_pd)(a, b);
#else
    return vs_select(a < b, a, b);
#endif
}

VS_INLINE vs_vec vs_sqrt(vs_vec x)
{
#ifdef __x86_64__
    return VS_INTRINSIC(sqrt_pd)(x);
#else
    return (vs_vec){sqrt(x[0]), sqrt(x[1])};
#endif
}

VS_INLINE bool vs_any(vs_mask mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)mask) != 0;
#elif defined(__x86_64__)
    return VS_INTRINSIC(movemask_pd)((vs_vec)mask) != 0;
#else
    return (mask[0] | mask[1]) != 0;
#endif
}

VS_INLINE size_t vs_count_true(vs_mask mask)
{
#if defined(__AVX512F__)
    return (size_t)__builtin_popcount(_mm512_movepi64_mask((__m512i)mask));
#elif defined(__AVX2__)
    return (size_t)__builtin_popcount((unsigned)_mm256_movemask_pd((vs_vec)mask));
#else
    return (size_t)(-mask[0] - mask[1]);
#endif
}

VS_INLINE bool vs_any_nan(vs_vec x)
{
    return vs_any(~(x <= INFINITY));
}

VS_INLINE double vs_sum(vs_vec v)
{
    double sum = 0;
    for (int lane = 0; lane < VS_LANES; lane++)
        sum += v[lane];
    return sum;
}

VS_INLINE double vs_largest(vs_vec v)
{
    double largest = v[0];
    for (int lane = 1; lane < VS_LANES; lane++)
        largest = v[lane] > largest ? v[lane] : largest;
    return largest;
}

/* Adding this to a small number rounds it to a whole one, which lands in the low bits. */
#define VS_ROUNDER 0x1.8p52

/* e^x for x up to 709, to 2e-14 (1 + |x| / 200) relatively. Below -708, and for NaN, it is 0. */
VS_INLINE vs_vec vs_exp(vs_vec x)
{
    x = vs_max(x, vs_splat(-1023 * M_LN2)); /* where the exponent's bits, and the result, are 0 */
    const vs_vec shifted = x * M_LOG2E + (VS_ROUNDER + 1023);
    const vs_vec r = x - (shifted - (VS_ROUNDER + 1023)) * M_LN2;
    /* Chebyshev's approximation on |r| <= log(2) / 2, with its even and odd parts side by side. */
    const vs_vec r2 = r * r;
    vs_vec even = 2.4884459751751116e-05 * r2 + 0.0013888801749656543;
    vs_vec odd = 2.7632640675430236e-06 * r2 + 0.0001984119064754424;
    even = even * r2 + 0.04166666704055191;
    odd = odd * r2 + 0.008333333367311603;
    even = even * r2 + 0.4999999999943859;
    odd = odd * r2 + 0.16666666666615648;
    even = even * r2 + 1.0000000000000135;
    odd = odd * r2 + 1.0000000000000013;
    return (odd * r + even) * (vs_vec)((vs_bits)shifted << 52);
}

/* log(x + x_low) for positive, finite, normal x and a correction x_low below its last bit. */
VS_INLINE vs_vec vs_log_corrected(vs_vec x, vs_vec x_low)
{
    /* x = 2^exponent m, with m between 1/sqrt(2) and sqrt(2). */
    const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    const vs_bits biased = ((vs_bits)x + (one - root_half)) >> 52;
    const vs_vec exponent = (vs_vec)(biased | (vs_bits)vs_splat(VS_ROUNDER)) - (VS_ROUNDER + 1023);
    const vs_vec m = (vs_vec)((vs_bits)x + one - (biased << 52));
    const vs_vec m_low = x_low * (vs_vec)((2046 - biased) << 52);
    /* log m = 2 artanh s, with the series economised. */
    const vs_vec s = ((m - 1) + m_low) / (m + 1), s2 = s * s;
    vs_vec series = 0.14616576421644387 * s2 + 0.15331711346672997;
    series = series * s2 + 0.18182889433757515;
    series = series * s2 + 0.22222211130560726;
    series = series * s2 + 0.28571428626001427;
    series = series * s2 + 0.3999999999989945;
    series = series * s2 + 0.666666666666667;
    return exponent * M_LN2 + s * (series * s2 + 2);
}

/* log x for positive, finite, normal x. */
VS_INLINE vs_vec vs_log(vs_vec x)
{
    return vs_log_corrected(x, vs_splat(0));
}

/* log(1 + x) for finite x above -1. */
VS_INLINE vs_vec vs_log1p(vs_vec x)
{
    const vs_vec sum = 1 + x;
    return vs_log_corrected(sum, x - (sum - 1));
}

#endif
