/* Cross products of the columns of z. The whole matrix is formed only while it is small; otherwise
 * each worker remembers the columns it used last. Memory belongs to the job. */
#ifndef VS_FAMILY_GAUSSIAN_GRAM_H
#define VS_FAMILY_GAUSSIAN_GRAM_H

#include "model/problem.h"

typedef struct {
    vs_job *job;
    const vs_problem *problem;
    vs_matrix z;
    size_t columns, stride; /* of candidates; the stride is padded for vectors, with zeros */
    double *whole;          /* or NULL */
    double *response;       /* each candidate's product with the response */
    double *pivot_floor;    /* by column: at or below it, only QR can say if a model is singular */
    double *blocks;         /* the products within each term of several columns */
    size_t *first_block;    /* by term, and one more */
    double *original; /* by column, a number that its exact copies share; NULL if none has any */
    const size_t *chosen; /* in a vs_gram_part, each candidate's column of z; otherwise NULL */
} vs_gram;

typedef struct {
    size_t column, last_use;
    double *products;
} vs_gram_entry;

/* Start it as {.gram}. */
typedef struct {
    const vs_gram *gram;
    vs_gram_entry *entries;
    size_t count, clock;
    double *batch; /* the columns being fetched */
} vs_gram_cache;

vs_status vs_gram_start(vs_job *job, const vs_problem *problem, vs_gram *gram);

/* Sets `original`. For vs_gram_start. */
vs_status vs_find_copies(vs_gram *gram);

static inline const double *vs_gram_values(const vs_gram *gram, size_t column)
{
    return vs_at(gram->z, 0, gram->chosen ? gram->chosen[column] : column);
}

/* Every candidate's product with `vector`. */
void vs_gram_apply(const vs_gram *gram, const double *vector, double *products);

/* Of two candidates. */
double vs_gram_product(const vs_gram *gram, size_t a, size_t b);

/* A column's products, until the next fetch; NULL if the cache does not hold them. */
const double *vs_gram_recall(vs_gram_cache *cache, size_t column);

/* Reading z costs more than the arithmetic, so one pass serves up to this many columns. */
enum { VS_GRAM_BATCH = 8 };

/* Caches columns that are not there yet. The cache has room for the `in_use` columns of the
 * present model, and more. */
vs_status vs_gram_fetch(vs_gram_cache *cache, const size_t *columns, size_t count, size_t in_use);

/* Frees the cached columns. */
void vs_gram_forget(vs_gram_cache *cache);

/* NULL when the job has failed. */
static inline const double *vs_gram_column(vs_gram_cache *cache, size_t column, size_t in_use)
{
    const vs_gram *gram = cache->gram;
    if (gram->whole)
        return gram->whole + column * gram->stride;
    if (!vs_gram_recall(cache, column) && vs_gram_fetch(cache, &column, 1, in_use) != VS_OK)
        return NULL;
    return vs_gram_recall(cache, column);
}

/* products[j * stride + i] is column i of a times column j of b. Both are packed. */
VS_DECLARE_PER_ISA(void, vs_cross_products,
                   (vs_matrix a, vs_matrix b, double *products, size_t stride));

/* products[i] is column chosen[i] of a times the vector. */
VS_DECLARE_PER_ISA(void, vs_chosen_products,
                   (vs_matrix a, const size_t *chosen, size_t count, const double *vector,
                    double *products));

#endif
