#include "search/sample/gram.h"

#include "base/threads.h"

enum { SMALL_COLUMNS = 2048, PANEL = 16, MOST_ENTRIES = 4096, SPARE_ENTRIES = 16 };

/* All the caches together hold about this share of z, unless their models need more. */
static const double CACHE_SHARE = 0.125;

static vs_matrix columns_of(const vs_gram *gram, size_t first, size_t count)
{
    return vs_part(gram->z, 0, first, gram->z.rows, count);
}

/* A panel's products with itself and the earlier columns, and their mirror images. */
static vs_status fill_panel(void *data, size_t task, size_t worker)
{
    (void)worker;
    const vs_gram *gram = data;
    const size_t first = task * PANEL, count = vs_least(PANEL, gram->columns - first);
    double *panel = gram->whole + first * gram->stride;
    VS_DISPATCH(gram->job->isa, vs_cross_products)
    (columns_of(gram, 0, first + count), columns_of(gram, first, count), panel, gram->stride);
    for (size_t i = 0; i < first; i++)
        for (size_t j = 0; j < count; j++)
            gram->whole[i * gram->stride + first + j] = panel[j * gram->stride + i];
    return VS_OK;
}

vs_status vs_gram_start(vs_job *job, vs_matrix z, vs_gram *gram)
{
    const size_t columns = z.columns - 1, stride = vs_padded(columns);
    *gram = (vs_gram){job, z, columns, stride, NULL, VS_NEW(job, double, stride)};
    VS_TRY(vs_job_status(job));
    vs_gram_apply(gram, vs_at(z, 0, columns), gram->response);
    if (columns > SMALL_COLUMNS)
        return VS_OK;
    gram->whole = vs_alloc(job, columns, stride * sizeof(double));
    VS_TRY(vs_job_status(job));
    return vs_parallel(job, (columns + PANEL - 1) / PANEL, fill_panel, gram);
}

void vs_gram_apply(const vs_gram *gram, const double *vector, double *products)
{
    VS_DISPATCH(gram->job->isa, vs_cross_products)
    (columns_of(gram, 0, gram->columns), vs_packed((double *)vector, gram->z.rows, 1), products, 0);
}

double vs_gram_product(const vs_gram *gram, size_t a, size_t b)
{
    if (gram->whole)
        return gram->whole[a * gram->stride + b];
    double product = 0;
    VS_DISPATCH(gram->job->isa, vs_cross_products)
    (columns_of(gram, a, 1), columns_of(gram, b, 1), &product, 0);
    return product;
}

/* A new entry while there is room, and then the one unused for longest. */
static vs_gram_entry *vacancy(vs_gram_cache *cache, size_t in_use)
{
    const vs_gram *gram = cache->gram;
    const size_t share = (size_t)(CACHE_SHARE * (double)gram->z.rows) / gram->job->threads;
    if (cache->count < vs_least(share + in_use + SPARE_ENTRIES, MOST_ENTRIES)) {
        if (!cache->entries)
            cache->entries = VS_NEW(gram->job, vs_gram_entry, MOST_ENTRIES);
        double *products = VS_NEW(gram->job, double, gram->stride);
        if (!products)
            return NULL;
        cache->entries[cache->count].products = products;
        return &cache->entries[cache->count++];
    }
    vs_gram_entry *oldest = cache->entries;
    for (size_t i = 1; i < cache->count; i++)
        oldest = cache->entries[i].last_use < oldest->last_use ? &cache->entries[i] : oldest;
    return oldest;
}

const double *vs_gram_recall(vs_gram_cache *cache, size_t column, size_t in_use)
{
    vs_gram_entry *entry = NULL;
    for (size_t i = 0; i < cache->count && !entry; i++)
        entry = cache->entries[i].column == column ? &cache->entries[i] : NULL;
    if (!entry) {
        if (vs_poll(cache->gram->job) != VS_OK)
            return NULL;
        entry = vacancy(cache, in_use);
        if (!entry)
            return NULL;
        entry->column = column;
        vs_gram_apply(cache->gram, vs_at(cache->gram->z, 0, column), entry->products);
    }
    entry->last_use = ++cache->clock;
    return entry->products;
}
