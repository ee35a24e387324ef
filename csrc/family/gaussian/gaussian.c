#include "family/gaussian/gaussian.h"

#include <math.h>

#include "family/gaussian/scratch.h"

/* A floor under every model's Q, which bounds the table. No candidate reaches the last row of tall
 * data, so what the response has there stays. */
static double least_q_of(const vs_problem *problem)
{
    const size_t last = problem->z.rows - 1;
    const size_t response = vs_response_column(problem);
    for (size_t j = 0; j < response; j++)
        if (*vs_at(problem->z, last, j) != 0)
            return problem->q_floor;
    const double left = *vs_at(problem->z, last, response);
    return fmax(problem->q_floor, fmin(left * left, 1) / 2);
}

static vs_status start(vs_job *job, const vs_problem *problem, const void *shared, void **scratch)
{
    vs_gaussian *self = *scratch = VS_NEW(job, vs_gaussian, 1);
    VS_TRY(vs_job_status(job));
    *self = (vs_gaussian){.job = job,
                          .problem = problem,
                          .prior = problem->family->data,
                          .fit = {.job = job, .problem = problem},
                          .gram = shared,
                          .aliases = {.fit = {.job = job, .problem = problem}},
                          .shrinkage = {.job = job}};
    VS_TRY(vs_bf_table_start(job, self->prior, 0, least_q_of(problem), &self->table));
    return shared ? vs_start_following(self) : VS_OK;
}

static void finish(void *scratch)
{
    vs_gaussian *self = scratch;
    if (self->gram)
        vs_sweep_finish(&self->sweep);
}

static double stub_seconds(const vs_problem *problem, const vs_node *stub)
{
    (void)problem;
    const double k = (double)stub->columns;
    const double m = (double)stub->free_terms;
    const double columns_per_term = ((double)stub->free_columns + 1) / (m + 1);
    return 1e-9 * (100 + 4 * k + 2 * m * m + 1.2 * exp2(m) * columns_per_term);
}

static double own_log_bf(void *scratch, const vs_tree *tree, const vs_node *node)
{
    (void)tree;
    vs_gaussian *self = scratch;
    const vs_bf_row *row = vs_bf_table_row(&self->table, node->columns);
    return row ? vs_bf_table_at(&self->table, row, vs_own_q(node)) : -INFINITY;
}

const vs_family *vs_gaussian_family(vs_job *job, const vs_g_prior *prior)
{
    vs_neighbours *neighbours = VS_NEW(job, vs_neighbours, 1);
    vs_subtrees *subtrees = VS_NEW(job, vs_subtrees, 1);
    vs_family *family = VS_NEW(job, vs_family, 1);
    if (!neighbours || !subtrees || !family)
        return NULL;

    *neighbours = vs_gaussian_neighbours(job->isa);
    *subtrees = (vs_subtrees){.largest_stub = VS_MAX_STUB_TERMS,
                              .stub_seconds = stub_seconds,
                              .tally = VS_DISPATCH(job->isa, vs_gaussian_tally),
                              .average = VS_DISPATCH(job->isa, vs_gaussian_average),
                              .own_log_bf = own_log_bf,
                              .bound = VS_DISPATCH(job->isa, vs_gaussian_bound),
                              .sharpen = VS_DISPATCH(job->isa, vs_gaussian_sharpen)};
    /* BIC and AIC give the slopes a flat prior, so each uses up a degree, as in least squares. */
    const bool has_flat_slopes = prior->kind == VS_G_CRITERION && !prior->degrees_ignore_rank;
    *family = (vs_family){.data = prior,
                          .start = start,
                          .finish = finish,
                          .log_bf = vs_gaussian_log_bf,
                          .posterior = vs_gaussian_posterior,
                          .least_multiple = vs_gaussian_least_multiple,
                          .log_determinant = vs_gaussian_log_determinant,
                          .neighbours = neighbours,
                          .subtrees = subtrees,
                          .scores_by_rank = true,
                          .slopes_use_degrees = has_flat_slopes,
                          .batch = 1,
                          .model_nanoseconds = 200};
    return family;
}
