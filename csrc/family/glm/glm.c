#include "family/glm/glm.h"

#include "family/glm/scratch.h"

/* The model that the family's rough time is for. */
enum { TYPICAL_COLUMNS = 8 };

static vs_status start(vs_job *job, const vs_problem *problem, const void *shared, void **scratch)
{
    vs_glm *self = *scratch = VS_NEW(job, vs_glm, 1);
    VS_TRY(vs_job_status(job));
    const vs_glm_data *data = problem->family->data;
    *self = (vs_glm){.job = job,
                     .problem = problem,
                     .data = data,
                     .anchor = shared,
                     .rank = {.job = job, .problem = problem}};

    /* No loss is below 0, so no deviance is above twice the null model's. */
    const double least_q = vs_q_of_deviance(2 * data->null.least_loss + 1);
    VS_TRY(vs_bf_table_start(job, data->prior, 0, least_q, &self->table));
    return vs_solver_start(job, &data->rows, &self->solver);
}

static vs_status note_units(vs_job *job, const vs_glm_source *source, vs_glm_data *data)
{
    const vs_reduction *reduction = source->reduction;
    const size_t response = reduction->projection.columns - 1;
    data->response_length = reduction->length[response];
    data->null_origin = VS_NEW(job, double, reduction->k0);
    VS_TRY(vs_job_status(job));
    for (size_t i = 0; i < reduction->k0; i++)
        data->null_origin[i] = *vs_at(reduction->projection, i, response);
    data->null_origin[0] +=
        reduction->centre[source->fixed + response] * *vs_at(reduction->null_factor, 0, 0);
    return VS_OK;
}

static vs_status fill_data(vs_job *job, const vs_glm_source *source, vs_glm_data *data)
{
    data->prior = source->prior;
    VS_TRY(vs_rows_start(job, &source->observed, source->columns, &data->rows));
    VS_TRY(vs_fit_null_model(job, &data->rows, &data->null));
    return note_units(job, source, data);
}

const vs_family *vs_glm_family(vs_job *job, const vs_glm_source *source)
{
    vs_glm_data *data = VS_NEW(job, vs_glm_data, 1);
    vs_family *family = VS_NEW(job, vs_family, 1);
    if (!data || !family || fill_data(job, source, data) != VS_OK)
        return NULL;
    *family = (vs_family){.data = data,
                          .start = start,
                          .prepare = vs_glm_find_anchor,
                          .log_bf = vs_glm_log_bf,
                          .screen = VS_DISPATCH(job->isa, vs_glm_screen),
                          .posterior = vs_glm_posterior,
                          .deviance = vs_glm_model_deviance,
                          .subtrees = &vs_glm_subtrees,
                          .scores_by_rank = true,
                          .has_known_scale = true,
                          .batch = 1,
                          .model_nanoseconds = 2e9 * vs_glm_fit_seconds(data, TYPICAL_COLUMNS)};
    return family;
}
