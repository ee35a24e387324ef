/* Each operation of vector.h in a function of its own, for neon.awk to read as ARM code. */
#include "base/vector.h"

#define PROBE(name, expression)              \
    vs_vec probe_##name(vs_vec x, vs_vec y); \
    vs_vec probe_##name(vs_vec x, vs_vec y)  \
    {                                        \
        return expression;                   \
    }

PROBE(arithmetic, (x + y) * x - x / y)
PROBE(select, vs_select((x < y) & ~(x == 1), x, y))
PROBE(first_lanes, vs_first_lanes(x + y, 1))
PROBE(abs, vs_abs(x - y))
PROBE(max, vs_max(x, y))
PROBE(min, vs_min(x, y))
PROBE(sqrt, vs_sqrt(x + y))
PROBE(any, vs_any(x < y) ? x : y)
PROBE(count_true, vs_count_true(x < y) == 1 ? x : y)
PROBE(any_nan, vs_any_nan(x) ? x : y)
PROBE(exp, vs_exp(x + y))
PROBE(log, vs_log_corrected(x, y))
PROBE(log1p, vs_log1p(x + y))
