/* For fbf_bench.lua: prints processor seconds per model, of LAPACK's dgesvd and of FBF's log_bf.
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

#include "family/fbf/fbf.h"
#include "math/householder.h"
#include "prior/model/sizes.h"

enum { MODELS = 4096, ROUNDS = 5 };

typedef struct {
    vs_job *job;
    vs_problem problem;
    void *scratch;
    size_t batch;
    vs_model models[MODELS];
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

static vs_status make_data(vs_job *job, vs_random *random, size_t rows, size_t d,
                           vs_problem *problem)
{
    const bool tall = rows == d + 1;
    const vs_matrix z = vs_packed(VS_NEW(job, double, rows *(d + 1)), rows, d + 1);
    size_t *first_column = VS_NEW(job, size_t, d + 1);
    *problem = (vs_problem){.z = z,
                            .min_pivot = VS_NEW(job, double, d),
                            .q_floor = 1e-20,
                            .n = 1 + (tall ? 10 * rows : rows),
                            .k0 = 1,
                            .terms = d,
                            .first_column = first_column,
                            .family = vs_fbf_family(job)};
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j <= d; j++) {
        first_column[j] = j;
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
        self->models[i] = (vs_model){columns, k};
        for (size_t j = 0; k == 0 && j < d; j++)
            self->models[i].size += vs_random_below(random, 2);
        VS_TRY(vs_draw_subset(job, random, d, self->models[i].size, columns));
    }
    return VS_OK;
}

/* Singular values alone, which is less than eq. 8 needs. */
static vs_status run_lapack(bench *self)
{
    const vs_matrix z = self->problem.z;
    const size_t area = z.rows * z.columns, work = 64 * (z.rows + z.columns);
    double *copy = VS_NEW(self->job, double, area + z.rows + work);
    VS_TRY(vs_job_status(self->job));
    for (size_t i = 0; i < MODELS; i++) {
        for (size_t j = 0; j < self->models[i].size; j++)
            memcpy(copy + j * z.rows, vs_at(z, 0, self->models[i].terms[j]), z.rows * sizeof *copy);
        LAPACKE_dgesvd_work(LAPACK_COL_MAJOR, 'N', 'N', (int)z.rows, (int)self->models[i].size,
                            copy, (int)z.rows, copy + area, NULL, 1, NULL, 1, copy + area + z.rows,
                            (int)work);
    }
    return VS_OK;
}

static vs_status run_varsel(bench *self)
{
    for (size_t i = 0; i < MODELS; i += self->batch)
        VS_TRY(self->problem.family->log_bf(self->scratch, self->models + i,
                                            vs_least(self->batch, MODELS - i), self->log_bf + i));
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
    self->job = job;
    self->batch = batch;
    VS_TRY(make_data(job, &random, rows, d, &self->problem));
    VS_TRY(self->problem.family->start(job, &self->problem, NULL, &self->scratch));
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
