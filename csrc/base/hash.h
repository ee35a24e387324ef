/* Keys for tables that remember answers. Two different lists share one with probability 2^-64. */
#ifndef VS_BASE_HASH_H
#define VS_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define VS_EMPTY_HASH UINT64_C(0x9e3779b97f4a7c15)

/* The hash of a list with one more value, by SplitMix64's mixing function. */
static inline uint64_t vs_hash_more(uint64_t hash, uint64_t value)
{
    hash += value + VS_EMPTY_HASH;
    hash = (hash ^ hash >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    hash = (hash ^ hash >> 27) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 31;
}

static inline uint64_t vs_hash_list(uint64_t hash, const size_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        hash = vs_hash_more(hash, values[i]);
    return hash;
}

#endif
