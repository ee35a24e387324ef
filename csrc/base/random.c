#include "base/random.h"

#include <math.h>

#include <Random123/philox.h>

void vs_random_refill(vs_random *random)
{
    const philox4x64_ctr_t counter = {{random->counter++, 0, 0, 0}};
    const philox4x64_key_t key = {{random->seed, random->stream}};
    const philox4x64_ctr_t words = philox4x64(counter, key);
    for (int i = 0; i < 4; i++)
        random->block[i] = words.v[i];
    random->left = 4;
}

uint64_t vs_random_below(vs_random *random, uint64_t bound)
{
    uint64_t bits = vs_random_bits(random);
    if (bound == 0)
        return bits;
    /* The lowest 2^64 mod bound values would make small results likelier. */
    while (bits < bound && bits < -bound % bound)
        bits = vs_random_bits(random);
    return bits % bound;
}

/* Marsaglia's polar method. */
double vs_random_normal(vs_random *random)
{
    for (;;) {
        const double u = 2 * vs_random_uniform(random) - 1;
        const double v = 2 * vs_random_uniform(random) - 1;
        const double radius_squared = u * u + v * v;
        if (radius_squared < 1)
            return u * sqrt(-2 * log(radius_squared) / radius_squared);
    }
}

/* Marsaglia and Tsang (2000), with their boost for shapes below 1. */
double vs_random_log_gamma(vs_random *random, double shape)
{
    const double log_boost = shape < 1 ? log(vs_random_uniform(random)) / shape : 0;
    const double centre = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    const double spread = 1 / sqrt(9 * centre);
    for (;;) {
        const double z = vs_random_normal(random);
        if (spread * z <= -1)
            continue;
        const double log_cube = 3 * log1p(spread * z);
        if (log(vs_random_uniform(random)) < z * z / 2 + centre * (log_cube - expm1(log_cube)))
            return log(centre) + log_cube + log_boost;
    }
}
