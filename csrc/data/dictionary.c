#include "data/dictionary.h"

#include <string.h>

enum { FIRST_ROOM = 32, POLL_TEXTS = 1 << 13 };

/* The slot that holds the text, or the empty one where it belongs. */
static size_t *find_slot(const vs_dictionary *self, vs_text text)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t hash = self->seed;
    for (size_t i = 0; i < text.length; i++) {
        hash = (hash ^ (uint8_t)text.bytes[i]) * odd;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        size_t *slot = &self->slots[hash & (2 * self->room - 1)];
        if (*slot == 0)
            return slot;
        const vs_text held = vs_text_at(self, *slot - 1);
        if (held.length == text.length && memcmp(held.bytes, text.bytes, text.length) == 0)
            return slot;
    }
}

static vs_status grow(vs_job *job, vs_dictionary *self)
{
    self->room = self->room > 0 ? 2 * self->room : FIRST_ROOM;
    self->starts = vs_grow(job, self->starts, self->count + 1, self->room + 1, sizeof(size_t));
    self->slots = vs_grow(job, self->slots, 0, 2 * self->room, sizeof(size_t));
    VS_TRY(vs_job_status(job));
    /* No file can be made to collide under a seed that it does not know. Numbers ignore it. */
    self->seed = (uint64_t)(vs_now() * 1e9);
    for (size_t number = 0; number < self->count; number++) {
        *find_slot(self, vs_text_at(self, number)) = number + 1;
        if (number % POLL_TEXTS == 0)
            VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_intern(vs_job *job, vs_dictionary *dictionary, vs_text text, size_t *number)
{
    vs_dictionary *self = dictionary;
    if (self->count == self->room)
        VS_TRY(grow(job, self));
    size_t *slot = find_slot(self, text);
    if (*slot == 0) {
        const size_t start = self->starts[self->count];
        const size_t end = start + text.length;
        if (end >= self->byte_room) {
            self->byte_room = 2 * end + 256;
            self->bytes = vs_grow(job, self->bytes, start, self->byte_room, 1);
            VS_TRY(vs_job_status(job));
        }
        memcpy(self->bytes + start, text.bytes, text.length);
        *slot = ++self->count;
        self->starts[self->count] = end;
    }
    *number = *slot - 1;
    return VS_OK;
}

void vs_clear_dictionary(vs_job *job, vs_dictionary *dictionary)
{
    vs_free(job, dictionary->starts);
    vs_free(job, dictionary->slots);
    vs_free(job, dictionary->bytes);
    *dictionary = (vs_dictionary){0};
}
