/* Random streams, from Random123's counter-based Philox generator. A stream is a plain value,
 * fixed by its seed and its number; different numbers give independent streams. base/streams.h
 * lists the numbers. */
#ifndef VS_BASE_RANDOM_H
#define VS_BASE_RANDOM_H

#include <stdint.h>

#include "base/streams.h"

typedef struct {
    uint64_t seed, stream, counter;
    uint64_t block[4];
    unsigned left; /* unused words of the block */
} vs_random;

static inline vs_random vs_random_stream(uint64_t seed, uint64_t stream)
{
    return (vs_random){.seed = seed, .stream = stream};
}

void vs_random_refill(vs_random *random);

static inline uint64_t vs_random_bits(vs_random *random)
{
    if (random->left == 0)
        vs_random_refill(random);
    return random->block[--random->left];
}

/* Strictly between 0 and 1. */
static inline double vs_random_uniform(vs_random *random)
{
    return ((double)(int64_t)(vs_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* Uniform on 0 to bound - 1; a bound of 0 stands for 2^64. */
uint64_t vs_random_below(vs_random *random, uint64_t bound);

double vs_random_normal(vs_random *random);

/* The logarithm of a Gamma(shape, 1) variate, which at small shapes would itself underflow. */
double vs_random_log_gamma(vs_random *random, double shape);

#endif
