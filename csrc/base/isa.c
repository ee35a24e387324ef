#include "base/isa.h"

vs_isa vs_best_isa(void)
{
#ifdef VS_WIDE_ISAS
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return VS_ISA_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return VS_ISA_AVX512;
    return VS_ISA_AVX2;
#else
    return VS_ISA_BASELINE;
#endif
}
