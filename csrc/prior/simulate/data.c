#include "prior/simulate/data.h"

#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "math/dense.h"
#include "math/elementwise.h"
#include "math/triangle.h"

/* Work comes in pieces of these sizes, with a poll between them. */
enum { RUN = 32768, BLOCK_ROWS = 256, PANEL = 32, WIDE_PANEL = 96 };

typedef struct {
    uint64_t seed;
    double *values;
    size_t count;
    vs_job *job;
} noise;

/* Each run of values has a stream of its own, so any thread may draw it. */
static vs_status fill_run(void *data, size_t run, size_t worker)
{
    (void)worker;
    const noise *self = data;
    vs_random random = vs_random_stream(self->seed, run);
    for (size_t i = run * RUN; i < vs_least(self->count, (run + 1) * RUN); i++)
        self->values[i] = vs_random_normal(&random);
    return vs_poll(self->job);
}

static vs_status fill_with_noise(vs_job *job, vs_random *random, vs_matrix x)
{
    noise self = {vs_random_bits(random), x.data, x.rows * x.columns, job};
    return vs_parallel(job, (self.count + RUN - 1) / RUN, fill_run, &self);
}

/* to = keep to + weight from */
static vs_status blend(vs_job *job, size_t count, double keep, double *to, double weight,
                       const double *from)
{
    for (size_t start = 0; start < count; start += RUN) {
        for (size_t i = start; i < vs_least(count, start + RUN); i++)
            to[i] = keep * to[i] + weight * from[i];
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

vs_status vs_simulate_chain(vs_job *job, vs_random *random, double r, vs_matrix x)
{
    VS_TRY(fill_with_noise(job, random, x));
    const double fresh = sqrt((1 - r) * (1 + r));
    for (size_t j = 1; j < x.columns && r != 0; j++)
        VS_TRY(blend(job, x.rows, fresh, vs_at(x, 0, j), r, vs_at(x, 0, j - 1)));
    return VS_OK;
}

static vs_status check_correlation(vs_job *job, vs_matrix correlation)
{
    const double rounding = 1e-10;
    VS_TRY(vs_require_finite(job, correlation, "correlation"));
    for (size_t j = 0; j < correlation.columns; j++) {
        if (fabs(*vs_at(correlation, j, j) - 1) > rounding)
            return vs_fail(job, "correlation must have ones on its diagonal, but row %zu does not",
                           j + 1);
        for (size_t i = 0; i < j; i++)
            if (fabs(*vs_at(correlation, i, j) - *vs_at(correlation, j, i)) > rounding)
                return vs_fail(job,
                               "correlation must be symmetric, but its values at (%zu, %zu) "
                               "and (%zu, %zu) differ",
                               i + 1, j + 1, j + 1, i + 1);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

/* Replaces a by the upper triangle U with U'U = a, a panel of columns at a time. */
static vs_status factorise(vs_job *job, vs_matrix a)
{
    for (size_t j = 0; j < a.columns; j += PANEL) {
        const size_t end = vs_least(j + PANEL, a.columns);
        const size_t found = vs_cholesky(job->isa, vs_part(a, 0, 0, a.rows, end), j);
        if (found < end)
            return vs_fail(job,
                           "correlation must be positive definite, but its first %zu rows and "
                           "columns are not",
                           found + 1);
        VS_TRY(vs_poll(job));
    }
    return VS_OK;
}

typedef struct {
    vs_job *job;
    vs_matrix x, root;
    double *panels; /* one for each worker */
} mixing;

/* Replaces a block of x's rows by x U. Panels go from the right, since each reads only itself and
 * the columns on its left. */
static vs_status mix_block(void *data, size_t block, size_t worker)
{
    const mixing *self = data;
    const size_t first = block * BLOCK_ROWS;
    const size_t rows = vs_least(BLOCK_ROWS, self->x.rows - first);
    double *memory = self->panels + worker * BLOCK_ROWS * WIDE_PANEL;
    for (size_t end = self->x.columns; end > 0;) {
        const size_t width = vs_least(WIDE_PANEL, end);
        const vs_matrix x = vs_part(self->x, first, 0, rows, end);
        const vs_matrix root = vs_part(self->root, 0, end - width, end, width);
        const vs_matrix panel = vs_packed(memory, rows, width);
        memset(memory, 0, rows * width * sizeof *memory);
        VS_DISPATCH(self->job->isa, vs_add_product)(1, x, root, panel);
        end -= width;
        VS_TRY(vs_copy_matrix(self->job, panel, vs_part(x, 0, end, rows, width)));
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

static vs_status multiply_by_root(vs_job *job, vs_matrix x, vs_matrix root)
{
    const size_t blocks = (x.rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
    const size_t workers = vs_least(job->threads, blocks);
    mixing self = {job, x, root, VS_NEW(job, double, workers *BLOCK_ROWS *WIDE_PANEL)};
    VS_TRY(vs_job_status(job));
    return vs_parallel(job, blocks, mix_block, &self);
}

vs_status vs_simulate_correlated(vs_job *job, vs_random *random, vs_matrix correlation, vs_matrix x)
{
    VS_TRY(check_correlation(job, correlation));
    const vs_matrix root = vs_new_matrix(job, x.columns, x.columns);
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_copy_matrix(job, correlation, root));
    VS_TRY(factorise(job, root));
    VS_TRY(fill_with_noise(job, random, x));
    return multiply_by_root(job, x, root);
}

vs_status vs_simulate_response(vs_job *job, vs_random *random, vs_matrix x, const double *beta,
                               double sigma, double *y)
{
    const vs_matrix response = vs_packed(y, x.rows, 1);
    VS_TRY(fill_with_noise(job, random, response));
    VS_TRY(blend(job, x.rows, sigma, y, 0, y));
    for (size_t j = 0; j < x.columns; j++)
        if (beta[j] != 0)
            VS_TRY(blend(job, x.rows, 1, y, beta[j], vs_at(x, 0, j)));
    return vs_require_finite(job, response, "the simulated response");
}
