#include "family/glm/rows.h"

#include <math.h>

#include "family/glm/likelihood.h"

static const vs_likelihood *likelihood_of(vs_likelihood_kind kind, vs_isa isa)
{
    switch (kind) {
    case VS_BINOMIAL:
        return VS_DISPATCH(isa, vs_binomial_likelihood)();
    case VS_POISSON:
        return VS_DISPATCH(isa, vs_poisson_likelihood)();
    case VS_NEGATIVE_BINOMIAL:
        return VS_DISPATCH(isa, vs_negative_binomial_likelihood)();
    default:
        return VS_DISPATCH(isa, vs_cox_likelihood)();
    }
}

double vs_total_of(const double *values, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return total;
}

double vs_extent_of(const double *values, size_t count)
{
    double extent = 0;
    for (size_t i = 0; i < count; i++)
        extent = fabs(values[i]) > extent ? fabs(values[i]) : extent;
    return extent;
}

vs_status vs_prepare_counts(vs_job *job, const vs_observations *observed, vs_rows *rows)
{
    for (size_t i = 0; i < observed->count; i++)
        if (rows->y[i] > 1)
            rows->offset[i] -= log(rows->y[i]);
    return vs_poll(job);
}

vs_status vs_rows_start(vs_job *job, const vs_observations *observed, vs_standard_columns columns,
                        vs_rows *rows)
{
    const size_t count = vs_padded_rows(observed->count);
    *rows = (vs_rows){.likelihood = likelihood_of(observed->kind, job->isa),
                      .count = count,
                      .y = VS_NEW(job, double, count),
                      .weight = VS_NEW(job, double, count),
                      .offset = VS_NEW(job, double, count),
                      .has_unit_weights = true,
                      .columns = columns};
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < observed->count; i++) {
        rows->y[i] = observed->y[i];
        rows->weight[i] = observed->weights ? observed->weights[i] : 1;
        rows->offset[i] = observed->offset ? observed->offset[i] : 0;
        rows->has_unit_weights &= rows->weight[i] == 1;
    }
    return rows->likelihood->prepare ? rows->likelihood->prepare(job, observed, rows) : VS_OK;
}
