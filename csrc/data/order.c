/* Merge sort from the bottom up, on 64-bit keys that travel with the positions. */
#include "data/order.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { POLL_ITEMS = 1 << 14 };

typedef struct {
    uint64_t key;
    size_t position;
} item;

/* A text's key is its first eight bytes, so only equal keys need the texts themselves. */
static inline bool precedes(item a, item b, const vs_text *texts)
{
    if (!texts || a.key != b.key)
        return a.key < b.key;
    const vs_text first = texts[a.position];
    const vs_text second = texts[b.position];
    const int sign = memcmp(first.bytes, second.bytes, vs_least(first.length, second.length));
    return sign != 0 ? sign < 0 : first.length < second.length;
}

static vs_status merge_runs(vs_job *job, const item *from, item *to, size_t count, size_t run,
                            const vs_text *texts)
{
    for (size_t filled = 0; filled < count;) {
        const size_t middle = vs_least(filled + run, count);
        const size_t end = vs_least(middle + run, count);
        for (size_t left = filled, right = middle; filled < end;) {
            const bool from_right =
                right < end && (left == middle || precedes(from[right], from[left], texts));
            to[filled] = from[from_right ? right : left];
            right += from_right;
            left += !from_right;
            if (++filled % POLL_ITEMS == 0)
                VS_TRY(vs_poll(job));
        }
    }
    return VS_OK;
}

/* Frees `items`. */
static vs_status sort(vs_job *job, item *items, size_t count, const vs_text *texts, size_t **order)
{
    item *spare = VS_NEW(job, item, count);
    VS_TRY(vs_job_status(job));
    for (size_t run = 1; run < count; run *= 2) {
        VS_TRY(merge_runs(job, items, spare, count, run, texts));
        item *merged = spare;
        spare = items;
        items = merged;
    }
    vs_free(job, spare);
    *order = VS_NEW(job, size_t, count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < count; i++)
        (*order)[i] = items[i].position;
    vs_free(job, items);
    return VS_OK;
}

static uint64_t number_key(double x)
{
    const uint64_t sign = (uint64_t)1 << 63;
    uint64_t bits = 0;
    x += 0.0; /* -0 ties with 0 */
    memcpy(&bits, &x, sizeof bits);
    return isnan(x) ? UINT64_MAX : bits & sign ? ~bits : bits | sign;
}

vs_status vs_order_numbers(vs_job *job, vs_matrix vector, bool descending, size_t **order)
{
    item *items = VS_NEW(job, item, vector.rows);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < vector.rows; i++)
        items[i] = (item){number_key(*vs_at(vector, i, 0) * (descending ? -1 : 1)), i};
    return sort(job, items, vector.rows, NULL, order);
}

vs_status vs_order_texts(vs_job *job, const vs_text *texts, size_t count, size_t **order)
{
    item *items = VS_NEW(job, item, count);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < count; i++) {
        items[i].position = i;
        for (size_t k = 0; k < sizeof(uint64_t); k++)
            items[i].key =
                items[i].key << 8 | (k < texts[i].length ? (uint8_t)texts[i].bytes[k] : 0);
    }
    return sort(job, items, count, texts, order);
}
