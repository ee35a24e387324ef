#include "data/finite.h"

#include "base/vector.h"

bool VS_PER_ISA(vs_all_finite)(const double *values, size_t count)
{
    vs_bits finite = ~(vs_bits){0};
    size_t i = 0;
    for (; i + VS_LANES <= count; i += VS_LANES)
        finite &= (vs_bits)(vs_abs(vs_load(values + i)) < INFINITY);
    for (; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return !vs_any((vs_mask)~finite);
}
