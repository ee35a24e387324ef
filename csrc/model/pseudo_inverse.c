#include "model/pseudo_inverse.h"

#include <string.h>

#include "math/householder.h"
#include "math/triangle.h"
#include "model/overlap.h"

/* Moves each of the first `rank` values to its basis column's place, and leaves 0 in the others. */
static void spread_over_basis(const vs_model_fit *fit, double *slopes)
{
    size_t left = fit->rank;
    for (size_t place = fit->count; place-- > 0;) {
        if (left > 0 && fit->basis[left - 1] == place)
            slopes[place] = slopes[--left];
        else
            slopes[place] = 0;
    }
}

static void project_off(vs_matrix null_space, double *slopes)
{
    for (size_t v = 0; v < null_space.columns; v++) {
        const double *vector = vs_at(null_space, 0, v);
        const double along = vs_dot(vector, slopes, null_space.rows);
        for (size_t j = 0; j < null_space.rows; j++)
            slopes[j] -= along * vector[j];
    }
}

static vs_status invert_overlapping(const vs_model_fit *fit, vs_matrix inverse)
{
    const size_t rank = fit->rank;
    const size_t aliased = fit->count - rank;
    double *work = VS_NEW(fit->job, double, (rank * rank) + (fit->count * aliased));
    VS_TRY(vs_job_status(fit->job));
    const vs_matrix triangle = vs_packed(work, rank, rank);
    const vs_matrix null_space = vs_packed(work + rank * rank, fit->count, aliased);

    for (size_t j = 0; j < rank; j++)
        memcpy(vs_at(triangle, 0, j), vs_at(fit->r, 0, fit->basis[j]), (j + 1) * sizeof(double));
    vs_invert_upper(fit->job->isa, triangle, vs_part(inverse, 0, 0, rank, rank));
    VS_TRY(vs_find_null_space(fit, null_space));
    for (size_t j = 0; j < rank; j++) {
        spread_over_basis(fit, vs_at(inverse, 0, j));
        project_off(null_space, vs_at(inverse, 0, j));
        VS_TRY(vs_poll(fit->job));
    }
    vs_free(fit->job, work);
    return VS_OK;
}

vs_status vs_pseudo_inverse(const vs_model_fit *fit, vs_matrix inverse)
{
    if (fit->rank < fit->count)
        return invert_overlapping(fit, inverse);
    vs_invert_upper(fit->job->isa, vs_part(fit->r, 0, 0, fit->rank, fit->rank), inverse);
    return VS_OK;
}
