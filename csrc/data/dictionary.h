/* A set of texts, numbered from 0 as they arrive. All zeros is an empty one; the job owns its
 * memory. */
#ifndef VS_DATA_DICTIONARY_H
#define VS_DATA_DICTIONARY_H

#include <stdint.h>

#include "data/order.h"

typedef struct {
    size_t count, room; /* of texts; there are twice as many slots */
    size_t *starts;     /* of each text in `bytes`, and of the space after the last */
    size_t *slots;      /* a text's number plus 1, or 0 */
    char *bytes;
    size_t byte_room;
    uint64_t seed;
} vs_dictionary;

/* Copies the text in unless it is there, and gives its number. */
vs_status vs_intern(vs_job *job, vs_dictionary *dictionary, vs_text text, size_t *number);

/* Valid until the next vs_intern. */
static inline vs_text vs_text_at(const vs_dictionary *dictionary, size_t number)
{
    const size_t start = dictionary->starts[number];
    return (vs_text){dictionary->bytes + start, dictionary->starts[number + 1] - start};
}

void vs_clear_dictionary(vs_job *job, vs_dictionary *dictionary);

#endif
