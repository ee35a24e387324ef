/* The memory of Newton's method. */
#include <string.h>

#include "family/glm/newton.h"
#include "math/cholesky.h"

enum { WORK_ARRAYS = 3 };

vs_status vs_solver_start(vs_job *job, const vs_rows *rows, vs_solver *solver)
{
    const size_t coupled = rows->likelihood->has_dispersion ? rows->count : 0;
    *solver = (vs_solver){.at = {.job = job,
                                 .rows = rows,
                                 .predictor = VS_NEW(job, double, rows->count),
                                 .curvature = VS_NEW(job, double, rows->count),
                                 .coupling = VS_NEW(job, double, coupled)},
                          .offset = rows->offset,
                          .tolerance = VS_SCORE_TOLERANCE};
    solver->at.residual = solver->at.predictor;
    return vs_job_status(job);
}

vs_status vs_iterate_reserve(vs_job *job, vs_iterate *iterate, size_t watched)
{
    if (watched < iterate->room)
        return VS_OK;
    vs_free(job, (void *)iterate->columns);
    vs_free(job, iterate->extent);

    const size_t room = watched + watched / 4 + 8;
    const size_t triangle = vs_cholesky_start(room);
    *iterate = (vs_iterate){.columns = VS_NEW(job, const double *, room),
                            .extent = VS_NEW(job, double, (5 + WORK_ARRAYS) * room + 2 * triangle)};
    VS_TRY(vs_job_status(job));
    iterate->room = room;
    iterate->magnitude = iterate->extent;
    iterate->coefficients = iterate->extent + room;
    iterate->score = iterate->coefficients + room;
    iterate->coupling = iterate->score + room;
    iterate->step = iterate->coupling + room;
    iterate->work = iterate->step + room;
    iterate->information = iterate->work + WORK_ARRAYS * room;
    iterate->factor = iterate->information + triangle;
    return VS_OK;
}

void vs_branch_iterate(const vs_iterate *parent, size_t skipped, size_t added, vs_iterate *child)
{
    const size_t kept = parent->count;
    child->count = kept + added;
    child->watched = parent->watched - skipped;
    for (size_t j = 0; j < child->watched; j++) {
        const size_t from = j < kept ? j : j + skipped;
        child->columns[j] = parent->columns[from];
        child->extent[j] = parent->extent[from];
        child->coefficients[j] = parent->coefficients[from];
        child->score[j] = parent->score[from];
        child->coupling[j] = parent->coupling[from];
    }

    memcpy(child->information, parent->information, vs_cholesky_start(kept) * sizeof(double));
    for (size_t i = kept; i < child->watched; i++) {
        const double *from = parent->information + vs_cholesky_start(i + skipped);
        double *to = child->information + vs_cholesky_start(i);
        for (size_t j = 0; j <= i; j++)
            to[j] = from[j < kept ? j : j + skipped];
    }
    memcpy(child->factor, parent->factor, vs_cholesky_start(parent->factored) * sizeof(double));
    child->factored = parent->factored;

    child->dispersion = parent->dispersion;
    child->dispersion_score = parent->dispersion_score;
    child->dispersion_information = parent->dispersion_information;
    child->loss = parent->loss;
    child->drift = parent->drift;
}

void vs_stop_at_limit(vs_iterate *iterate)
{
    iterate->is_separated = true;
    iterate->least_loss = iterate->loss;
    iterate->dispersion_step = 0;
    memset(iterate->step, 0, iterate->count * sizeof(double));
}
