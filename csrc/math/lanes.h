/* What the dense kernels need beyond base/vector.h: the ends of columns, which nobody has padded,
 * and tiles that stay in registers. */
#ifndef VS_MATH_LANES_H
#define VS_MATH_LANES_H

#include "base/vector.h"

/* For a loop over a tile, whose size is a constant once its function is inlined. */
#define VS_UNROLLED _Pragma("GCC unroll 8")

#if VS_LANES == 4
VS_INLINE __m256i vs_leading_mask(size_t count)
{
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)count), _mm256_set_epi64x(3, 2, 1, 0));
}
#endif

/* Reads from 1 to VS_LANES values, and no memory after them. The other lanes are 0. */
VS_INLINE vs_vec vs_load_some(const double *from, size_t count)
{
    if (count == VS_LANES)
        return vs_load(from);
#if VS_LANES == 8
    return _mm512_maskz_loadu_pd((__mmask8)((1U << count) - 1), from);
#elif VS_LANES == 4
    return _mm256_maskload_pd(from, vs_leading_mask(count));
#else
    return (vs_vec){from[0], 0};
#endif
}

/* Writes from 1 to VS_LANES values. */
VS_INLINE void vs_store_some(double *to, vs_vec v, size_t count)
{
    if (count == VS_LANES) {
        vs_store(to, v);
        return;
    }
#if VS_LANES == 8
    _mm512_mask_storeu_pd(to, (__mmask8)((1U << count) - 1), v);
#elif VS_LANES == 4
    _mm256_maskstore_pd(to, vs_leading_mask(count), v);
#else
    to[0] = v[0];
#endif
}

/* The sum of the lanes, by halves: fewer dependent steps than vs_sum. */
VS_INLINE double vs_sum_by_halves(vs_vec v)
{
#if VS_LANES == 8
    return _mm512_reduce_add_pd(v);
#elif VS_LANES == 4
    const __m128d half = _mm256_castpd256_pd128(v) + _mm256_extractf128_pd(v, 1);
    return half[0] + half[1];
#else
    return v[0] + v[1];
#endif
}

#endif
