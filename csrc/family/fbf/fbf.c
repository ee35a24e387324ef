#include "family/fbf/fbf.h"

#include <math.h>
#include <string.h>

#include "family/fbf/scratch.h"
#include "math/elementwise.h"
#include "math/householder.h"
#include "math/special.h"

/* The leaves are nearly all the work, and larger stubs would only leave lanes empty. */
enum { STUB_TERMS = 4 };

vs_status vs_fbf_spans_rows(vs_job *job, const vs_fbf_data *data, const size_t *columns, size_t k,
                            bool *spans)
{
    const vs_matrix x = vs_new_matrix(job, data->z.rows, k);
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j < k; j++)
        memcpy(vs_at(x, 0, j), vs_at(data->z, 0, columns[j]), x.rows * sizeof(double));
    size_t rank = 0;
    for (size_t j = 0; j < k; j++)
        if (vs_square_below(x, rank, j) > data->min_pivot[columns[j]])
            VS_TRY(vs_reflect(job, x, rank++, j));
    *spans = rank == data->degrees;
    vs_free(job, x.data);
    return VS_OK;
}

double vs_fbf_log_constant(size_t degrees, size_t k)
{
    const double shape = vs_fbf_shape(degrees, k);
    return vs_log_beta((double)k / 2 + 0.25, shape) - vs_log_beta(0.25, shape);
}

static vs_status start(vs_job *job, const vs_problem *problem, const void *shared, void **scratch)
{
    (void)shared;
    vs_fbf *self = *scratch = VS_NEW(job, vs_fbf, 1);
    VS_TRY(vs_job_status(job));
    *self = (vs_fbf){.job = job, .problem = problem, .fit = {.job = job, .problem = problem}};
    return VS_OK;
}

static vs_status score(void *scratch, const vs_model *models, size_t count, double *log_bf)
{
    vs_fbf *self = scratch;
    size_t k[VS_MAX_LANES];
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        k[i] = vs_model_width(self->problem, models[i]);
        total += k[i];
    }
    if (total >= self->room) {
        vs_free(self->job, self->columns);
        self->room = 2 * total + 64;
        self->columns = VS_NEW(self->job, size_t, self->room);
        VS_TRY(vs_job_status(self->job));
    }

    const size_t *columns[VS_MAX_LANES];
    size_t *next = self->columns;
    for (size_t i = 0; i < count; i++) {
        vs_list_columns(self->problem, models[i], next);
        columns[i] = next;
        next += k[i];
    }
    VS_TRY(VS_DISPATCH(self->job->isa, vs_fbf_score_in_lanes)(self, count, columns, k, log_bf));
    return vs_poll(self->job);
}

static double model_seconds(const vs_problem *problem, double k)
{
    const double order = fmin(k, (double)(problem->n - problem->k0));
    const double saturated = k > order ? order * order * (2 + 0.04 * k) : 0;
    return 1e-9 * (30 + order * (6 + order * (0.3 + 0.03 * order)) + saturated);
}

static double stub_seconds(const vs_problem *problem, const vs_node *stub)
{
    const double k = (double)stub->columns;
    const double typical = model_seconds(problem, k + (double)stub->free_columns / 2);
    return 1e-9 * (100 + k * k) + exp2((double)stub->free_terms) * typical;
}

const vs_family *vs_fbf_family(vs_job *job)
{
    vs_subtrees *subtrees = VS_NEW(job, vs_subtrees, 1);
    vs_family *family = VS_NEW(job, vs_family, 1);
    if (!subtrees || !family)
        return NULL;
    *subtrees = (vs_subtrees){.largest_stub = STUB_TERMS,
                              .stub_seconds = stub_seconds,
                              .tally = VS_DISPATCH(job->isa, vs_fbf_tally),
                              .average = VS_DISPATCH(job->isa, vs_fbf_average)};
    *family = (vs_family){.start = start,
                          .log_bf = score,
                          .posterior = vs_fbf_posterior,
                          .subtrees = subtrees,
                          .batch = VS_MAX_LANES,
                          .model_nanoseconds = 1000};
    return family;
}
