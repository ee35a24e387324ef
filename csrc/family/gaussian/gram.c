#include "family/gaussian/gram.h"

#include <math.h>
#include <string.h>

#include "base/threads.h"

enum {
    SMALL_COLUMNS = 2048,
    PANEL = 16,
    STRIP = 256,
    SLAB = 20,
    MOST_ENTRIES = 200 * SLAB,
    SPARE_ENTRIES = VS_GRAM_BATCH + 2
};

/* All the caches together hold about this share of z, unless their models need more. */
static const double CACHE_SHARE = 0.02;

/* Cross products lose half the digits of a pivot this small. */
static const double SMALL_PIVOT = 1e-8;

static vs_matrix columns_of(const vs_gram *gram, size_t first, size_t count)
{
    return vs_part(gram->z, 0, first, gram->z.rows, count);
}

/* A panel's products with itself and the earlier columns, and their mirror images. */
static vs_status fill_panel(void *data, size_t task, size_t worker)
{
    (void)worker;
    const vs_gram *gram = data;
    const size_t first = task * PANEL;
    const size_t count = vs_least(PANEL, gram->columns - first);
    double *panel = gram->whole + first * gram->stride;
    VS_DISPATCH(gram->job->isa, vs_cross_products)
    (columns_of(gram, 0, first + count), columns_of(gram, first, count), panel, gram->stride);
    for (size_t i = 0; i < first; i++)
        for (size_t j = 0; j < count; j++)
            gram->whole[i * gram->stride + first + j] = panel[j * gram->stride + i];
    return VS_OK;
}

static vs_status fill_blocks(vs_gram *gram)
{
    const vs_problem *problem = gram->problem;
    for (size_t term = 0; term < problem->terms; term++) {
        const size_t width = vs_term_width(problem, term);
        gram->first_block[term + 1] = gram->first_block[term] + width * (width - 1) / 2;
    }
    double *next = gram->blocks = VS_NEW(gram->job, double, gram->first_block[problem->terms]);
    VS_TRY(vs_job_status(gram->job));
    for (size_t term = 0; term < problem->terms; term++)
        for (size_t a = problem->first_column[term] + 1; a < problem->first_column[term + 1]; a++) {
            for (size_t b = problem->first_column[term]; b < a; b++)
                *next++ = vs_gram_product(gram, a, b);
            VS_TRY(vs_poll(gram->job));
        }
    return VS_OK;
}

vs_status vs_gram_start(vs_job *job, const vs_problem *problem, vs_gram *gram)
{
    const size_t columns = vs_response_column(problem);
    const size_t stride = vs_padded(columns);
    *gram = (vs_gram){.job = job,
                      .problem = problem,
                      .z = problem->z,
                      .columns = columns,
                      .stride = stride,
                      .response = VS_NEW(job, double, stride),
                      .pivot_floor = VS_NEW(job, double, stride),
                      .first_block = VS_NEW(job, size_t, problem->terms + 1)};
    VS_TRY(vs_job_status(job));
    vs_gram_apply(gram, vs_at(gram->z, 0, columns), gram->response);
    for (size_t j = 0; j < columns; j++)
        gram->pivot_floor[j] = fmax(SMALL_PIVOT, 2 * problem->min_pivot[j]);

    if (columns <= SMALL_COLUMNS) {
        gram->whole = vs_alloc(job, columns, stride * sizeof(double));
        VS_TRY(vs_job_status(job));
        VS_TRY(vs_parallel(job, (columns + PANEL - 1) / PANEL, fill_panel, gram));
    }
    VS_TRY(vs_find_copies(gram));
    return fill_blocks(gram);
}

void vs_gram_apply(const vs_gram *gram, const double *vector, double *products)
{
    if (gram->chosen) {
        VS_DISPATCH(gram->job->isa, vs_chosen_products)
        (gram->z, gram->chosen, gram->columns, vector, products);
        return;
    }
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

/* A new entry while there is room, and then the one unused for longest. Entries come in slabs, so
 * that their memory is of use to others once it is freed. */
static vs_gram_entry *vacancy(vs_gram_cache *cache, size_t in_use)
{
    const vs_gram *gram = cache->gram;
    const size_t share = (size_t)(CACHE_SHARE * (double)gram->z.rows) / gram->job->threads;
    const bool has_slab = cache->count % SLAB != 0;
    if (has_slab || cache->count < vs_least(share + in_use + SPARE_ENTRIES, MOST_ENTRIES)) {
        vs_gram_entry *entry = &cache->entries[cache->count];
        entry->products = has_slab ? entry[-1].products + gram->stride
                                   : vs_alloc(gram->job, SLAB, gram->stride * sizeof(double));
        cache->count += entry->products != NULL;
        return entry->products ? entry : NULL;
    }
    vs_gram_entry *oldest = cache->entries;
    for (size_t i = 1; i < cache->count; i++)
        oldest = cache->entries[i].last_use < oldest->last_use ? &cache->entries[i] : oldest;
    return oldest;
}

const double *vs_gram_recall(vs_gram_cache *cache, size_t column)
{
    for (size_t i = 0; i < cache->count; i++)
        if (cache->entries[i].column == column) {
            cache->entries[i].last_use = ++cache->clock;
            return cache->entries[i].products;
        }
    return NULL;
}

static vs_status multiply(const vs_gram *gram, vs_matrix batch, double *const *products)
{
    double strip[VS_GRAM_BATCH * STRIP];
    for (size_t first = 0; first < gram->columns; first += STRIP) {
        const size_t count = vs_least(STRIP, gram->columns - first);
        VS_DISPATCH(gram->job->isa, vs_cross_products)
        (columns_of(gram, first, count), batch, strip, STRIP);
        for (size_t j = 0; j < batch.columns; j++)
            memcpy(products[j] + first, strip + j * STRIP, count * sizeof *strip);
        VS_TRY(vs_poll(gram->job));
    }
    return VS_OK;
}

vs_status vs_gram_fetch(vs_gram_cache *cache, const size_t *columns, size_t count, size_t in_use)
{
    const vs_gram *gram = cache->gram;
    const size_t rows = gram->z.rows;
    if (!cache->entries) {
        cache->entries = VS_NEW(gram->job, vs_gram_entry, MOST_ENTRIES);
        cache->batch = VS_NEW(gram->job, double, VS_GRAM_BATCH *rows);
        VS_TRY(vs_job_status(gram->job));
    }
    double *products[VS_GRAM_BATCH];
    for (size_t i = 0; i < count; i++) {
        vs_gram_entry *entry = vacancy(cache, in_use);
        if (!entry)
            return vs_job_status(gram->job);
        *entry = (vs_gram_entry){columns[i], ++cache->clock, entry->products};
        products[i] = entry->products;
        memcpy(cache->batch + i * rows, vs_at(gram->z, 0, columns[i]), rows * sizeof(double));
    }
    return multiply(gram, vs_packed(cache->batch, rows, count), products);
}

void vs_gram_forget(vs_gram_cache *cache)
{
    for (size_t i = 0; i < cache->count; i += SLAB)
        vs_free(cache->gram->job, cache->entries[i].products);
    cache->count = 0;
}
