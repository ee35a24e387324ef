/* The masses of neighbouring shells, where a shell holds the models that differ from a centre in so
 * many terms. About the null model, the shells are the sizes.
 *
 * A walker steps to and fro between two shells, drawing each flip by the root of the mass that it
 * leads to. That is a Gibbs sampler of pairs (x, y) of neighbours, with a density in proportion to
 * sqrt(m(x) m(y)). So x has the density m(x) u(x) / C, where u(x) sums sqrt(m(y) / m(x)) over its
 * neighbours in the other shell, and the mean of 1 / u(x) is the mass of its own shell over C. The
 * constant C is the same from both sides, and cancels in their ratio. */
#ifndef VS_SEARCH_SAMPLE_SHELLS_H
#define VS_SEARCH_SAMPLE_SHELLS_H

#include "search/sample/costs.h"
#include "search/sample/flip_draw.h"

/* For vs_flip_law_start. */
#define VS_SHELL_POWER 0.5

/* Logarithms of sums of 1 / u, in proportion to the shells' masses; -infinity if the walker found
 * no way across. Those of several walkers may be added. */
typedef struct {
    double near;
    double far;
    double far_real; /* under the problem's prior, where the law has the working one */
} vs_crossing;

/* Makes `trips` round trips to the next shell outward or inward, and stays there. */
vs_status vs_cross_to_shell(vs_walker *walker, const vs_flip_law *law, bool outward, size_t trips,
                            vs_random *random, vs_crossing *crossing);

/* Rough nanoseconds for one round trip among models of this size. */
static inline double vs_trip_cost(const vs_space *space, size_t size)
{
    return vs_swap_cost(space, size) + vs_look_cost(space, size);
}

#endif
