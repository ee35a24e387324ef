#include "search/sample/space.h"

#include <math.h>
#include <string.h>

#include "base/random.h"

vs_status vs_space_start(vs_job *job, const vs_problem *problem, vs_space *space)
{
    const size_t d = problem->terms;
    const size_t sizes = problem->max_terms + 1;
    double *by_size = VS_NEW(job, double, 2 * (sizes + 2));
    *space = (vs_space){.job = job,
                        .problem = problem,
                        .terms = d,
                        .stride = vs_padded(d > 0 ? d : 1),
                        .sizes = sizes,
                        .has_parents = vs_heredity_binds(&problem->heredity) || problem->by_order,
                        .neighbours = problem->family->neighbours,
                        .keys = VS_NEW(job, uint64_t, d),
                        .can_enter = VS_NEW(job, bool, d)};
    VS_TRY(vs_job_status(job));
    space->log_prior = by_size + 1;
    space->real_share = by_size + sizes + 3;
    space->log_prior[-1] = -INFINITY;
    space->log_prior[sizes] = -INFINITY;
    for (size_t size = 0; size < sizes; size++) {
        space->log_prior[size] = problem->log_prior[size];
        space->real_share[size] = 1;
    }
    vs_random random = vs_random_stream(VS_FIXED_SEED, VS_MODEL_KEY_STREAM);
    for (size_t term = 0; term < d; term++)
        space->keys[term] = vs_random_bits(&random);
    for (size_t term = 0; term < d; term++)
        space->can_enter[term] = vs_can_enter(problem, term);

    if (space->neighbours)
        return space->neighbours->prepare(job, problem, &space->shared, &space->costs);
    const double columns = (double)vs_response_column(problem);
    space->costs.look = 60 + problem->family->model_nanoseconds * columns;
    if (problem->family->prepare)
        VS_TRY(problem->family->prepare(job, problem, &space->shared));
    return VS_OK;
}

vs_status vs_state_start(const vs_space *space, vs_state *state)
{
    *state = (vs_state){.model = {.terms = VS_NEW(space->job, size_t, space->terms)},
                        .key = VS_NULL_KEY,
                        .present = VS_NEW(space->job, bool, space->stride),
                        .slot = VS_NEW(space->job, size_t, space->terms)};
    return vs_job_status(space->job);
}

uint64_t vs_model_key(const vs_space *space, vs_model model)
{
    uint64_t key = VS_NULL_KEY;
    for (size_t i = 0; i < model.size; i++)
        key ^= space->keys[model.terms[i]];
    return key;
}

vs_status vs_model_copy(vs_job *job, vs_model model, vs_model *copy)
{
    if (!copy->terms || model.size > copy->size) {
        vs_free(job, copy->terms);
        copy->terms = VS_NEW(job, size_t, model.size);
        VS_TRY(vs_job_status(job));
    }
    memcpy(copy->terms, model.terms, model.size * sizeof *model.terms);
    copy->size = model.size;
    return VS_OK;
}
