#include "search/sample/space.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

/* Cross products lose half the digits of a pivot this small. */
static const double SMALL_PIVOT = 1e-8;

/* No candidate reaches the last row of tall data, so what the response has there stays. */
static double least_q_of(const vs_problem *problem)
{
    const size_t last = problem->z.rows - 1, response = vs_response_column(problem);
    for (size_t j = 0; j < response; j++)
        if (*vs_at(problem->z, last, j) != 0)
            return problem->q_floor;
    const double left = *vs_at(problem->z, last, response);
    return fmax(problem->q_floor, fmin(left * left, 1) / 2);
}

static vs_status fill_blocks(vs_space *space)
{
    const vs_problem *problem = space->problem;
    for (size_t term = 0; term < space->terms; term++) {
        const size_t width = vs_term_width(problem, term);
        space->first_block[term + 1] = space->first_block[term] + width * (width - 1) / 2;
    }
    double *next = space->blocks = VS_NEW(space->job, double, space->first_block[space->terms]);
    VS_TRY(vs_job_status(space->job));
    for (size_t term = 0; term < space->terms; term++)
        for (size_t a = problem->first_column[term] + 1; a < problem->first_column[term + 1]; a++) {
            for (size_t b = problem->first_column[term]; b < a; b++)
                *next++ = vs_gram_product(&space->gram, a, b);
            VS_TRY(vs_poll(space->job));
        }
    return VS_OK;
}

vs_status vs_space_start(vs_job *job, const vs_problem *problem, vs_space *space)
{
    const size_t d = problem->terms, columns = vs_response_column(problem);
    const size_t sizes = problem->max_terms + 1;
    double *by_size = VS_NEW(job, double, 2 * (sizes + 2));
    *space = (vs_space){.job = job,
                        .problem = problem,
                        .terms = d,
                        .stride = vs_padded(d),
                        .sizes = sizes,
                        .has_factors = columns > d,
                        .has_parents = vs_heredity_binds(&problem->heredity) || problem->by_order,
                        .least_q = least_q_of(problem),
                        .keys = VS_NEW(job, uint64_t, d),
                        .pivot_floor = VS_NEW(job, double, vs_padded(columns)),
                        .first_block = VS_NEW(job, size_t, d + 1)};
    VS_TRY(vs_job_status(job));
    space->log_prior = by_size + 1;
    space->real_share = by_size + sizes + 3;
    space->log_prior[-1] = space->log_prior[sizes] = -INFINITY;
    for (size_t size = 0; size < sizes; size++) {
        space->log_prior[size] = problem->log_prior[size];
        space->real_share[size] = 1;
    }
    vs_random random = vs_random_stream(VS_NULL_KEY, 0);
    for (size_t term = 0; term < d; term++)
        space->keys[term] = vs_random_bits(&random);
    for (size_t j = 0; j < columns; j++)
        space->pivot_floor[j] = fmax(SMALL_PIVOT, 2 * problem->min_pivot[j]);
    VS_TRY(vs_gram_start(job, problem->z, &space->gram));
    return fill_blocks(space);
}

vs_status vs_state_start(const vs_space *space, vs_state *state)
{
    *state = (vs_state){.model = {VS_NEW(space->job, size_t, space->terms), 0, VS_NULL_KEY, 0},
                        .present = VS_NEW(space->job, bool, space->stride),
                        .slot = VS_NEW(space->job, size_t, space->terms)};
    return vs_job_status(space->job);
}

void vs_state_clear(vs_state *state)
{
    for (size_t i = 0; i < state->model.size; i++)
        state->present[state->model.terms[i]] = false;
    state->model = (vs_model){state->model.terms, 0, VS_NULL_KEY, 0};
    state->columns = 0;
}

vs_status vs_model_copy(vs_job *job, const vs_model *model, vs_model *copy)
{
    size_t *terms = copy->terms;
    if (!terms || model->size > copy->size) {
        vs_free(job, terms);
        terms = copy->terms = VS_NEW(job, size_t, model->size);
        VS_TRY(vs_job_status(job));
    }
    memcpy(terms, model->terms, model->size * sizeof *terms);
    *copy = (vs_model){terms, model->size, model->key, model->log_weight};
    return VS_OK;
}
