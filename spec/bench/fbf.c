/* For fbf_bench.lua: prints processor seconds per model, of LAPACK's dgesvd and of vs_fbf_score.
 *
 *     bench_fbf rows columns k batch
 *
 * A k of 0 draws models as the exact search meets them, with each column in half of them. With one
 * row more than columns, the data are a triangle, as tall data are after their reduction. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <lapacke.h>

#include "math/householder.h"
#include "family/fbf/fbf.h"
#include "prior/model/sizes.h"

enum { MODELS = 4096, ROUNDS = 5 };

typedef struct {
    vs_fbf_scorer scorer;
    size_t batch, k[MODELS];
    const size_t *columns[MODELS];
    double log_bf[MODELS];
} bench;

static void *allocate(void *data, size_t bytes)
{
    (void)data;
    return malloc(bytes);
}

static void release(void *data, void *block, size_t bytes)
{
    (void)data, (void)bytes;
    free(block);
}

static bool never(void *data)
{
    (void)data;
    return false;
}

static vs_status make_data(vs_job *job, vs_random *random, size_t rows, size_t d, vs_fbf_data *data)
{
    const bool tall = rows == d + 1;
    const vs_matrix z = vs_packed(VS_NEW(job, double, rows *(d + 1)), rows, d + 1);
    *data = (vs_fbf_data){z, VS_NEW(job, double, d), 1e-20, tall ? 10 * rows : rows};
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j <= d; j++) {
        double *column = vs_at(z, 0, j);
        for (size_t i = 0; i < (tall ? j + 1 : rows); i++)
            column[i] = vs_random_normal(random) + (tall && i == j ? 10 : 0);
        const double length = sqrt(vs_dot(column, column, rows));
        for (size_t i = 0; i < rows; i++)
            column[i] /= length;
    }
    return VS_OK;
}

static vs_status draw_models(vs_job *job, vs_random *random, size_t d, size_t k, bench *self)
{
    size_t *columns = VS_NEW(job, size_t, MODELS * d);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < MODELS; i++, columns += d) {
        self->k[i] = k;
        for (size_t j = 0; k == 0 && j < d; j++)
            self->k[i] += vs_random_below(random, 2);
        VS_TRY(vs_draw_subset(job, random, d, self->k[i], columns));
        self->columns[i] = columns;
    }
    return VS_OK;
}

/* Singular values alone, which is less than eq. 8 needs. */
static vs_status run_lapack(bench *self)
{
    const vs_matrix z = self->scorer.data.z;
    const size_t area = z.rows * z.columns, work = 64 * (z.rows + z.columns);
    double *copy = VS_NEW(self->scorer.job, double, area + z.rows + work);
    VS_TRY(vs_job_status(self->scorer.job));
    for (size_t i = 0; i < MODELS; i++) {
        for (size_t j = 0; j < self->k[i]; j++)
            memcpy(copy + j * z.rows, vs_at(z, 0, self->columns[i][j]), z.rows * sizeof *copy);
        LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'N', 'N', (int)z.rows, (int)self->k[i], copy,
                            (int)z.rows, copy + area, NULL, 1, NULL, 1, copy + area + z.rows,
                            (int)work);
    }
    return VS_OK;
}

static vs_status run_varsel(bench *self)
{
    for (size_t i = 0; i < MODELS; i += self->batch)
        VS_TRY(vs_fbf_score(&self->scorer, vs_least(self->batch, MODELS - i), self->columns + i,
                            self->k + i, self->log_bf + i));
    return VS_OK;
}

static vs_status report(vs_status (*run)(bench *), bench *self)
{
    double least = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        const clock_t started = clock();
        VS_TRY(run(self));
        least = fmin(least, (double)(clock() - started) / CLOCKS_PER_SEC / MODELS);
    }
    printf("%g\n", least);
    return VS_OK;
}

static vs_status measure(vs_job *job, size_t rows, size_t d, size_t k, size_t batch)
{
    vs_random random = vs_random_stream(1, 0);
    bench *self = VS_NEW(job, bench, 1);
    VS_TRY(vs_job_status(job));
    self->scorer.job = job;
    self->batch = batch;
    VS_TRY(make_data(job, &random, rows, d, &self->scorer.data));
    VS_TRY(draw_models(job, &random, d, k, self));
    VS_TRY(report(run_lapack, self));
    return report(run_varsel, self);
}

int main(int count, char **words)
{
    if (count != 5)
        return EXIT_FAILURE;
    vs_job job;
    vs_job_start(&job, (vs_host){allocate, release, never, NULL});
    const vs_status status = measure(&job, strtoul(words[1], NULL, 10), strtoul(words[2], NULL, 10),
                                     strtoul(words[3], NULL, 10), strtoul(words[4], NULL, 10));
    vs_job_release(&job);
    return status == VS_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
