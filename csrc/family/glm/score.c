/* Bayes factors of models one by one. */
#include "family/glm/scratch.h"
#include "math/cholesky.h"

/* Cross products show that columns are independent only if their pivots are well above rounding. */
static const double DOUBTFUL_PIVOT_SHARE = 1e-6;

static void watch_terms(const vs_glm *self, vs_model model, vs_iterate *iterate)
{
    const vs_rows *rows = &self->data->rows;
    const size_t *first = self->problem->first_column;
    for (size_t i = 0; i < model.size; i++)
        for (size_t j = first[model.terms[i]]; j < first[model.terms[i] + 1]; j++)
            vs_watch_column(iterate, rows, rows->columns.k0 + j);
}

/* With `basis`, only those of the model's columns are fitted. */
static vs_status survey_at_null(vs_glm *self, vs_model model, const vs_model_fit *basis,
                                vs_model watched)
{
    const vs_rows *rows = &self->data->rows;
    vs_iterate *iterate = &self->iterates[0];
    const size_t more =
        vs_model_width(self->problem, model) + vs_model_width(self->problem, watched);
    VS_TRY(vs_start_at_null(self->job, rows, self->data->null.best, more, iterate));
    if (basis) {
        for (size_t i = 0; i < basis->rank; i++)
            vs_watch_column(iterate, rows, rows->columns.k0 + basis->columns[basis->basis[i]]);
    } else {
        watch_terms(self, model, iterate);
    }
    iterate->count = iterate->watched;
    watch_terms(self, watched, iterate);
    return VS_DISPATCH(self->job->isa, vs_survey)(&self->solver, iterate);
}

/* Without the rest of the anchor, a model's share of it may be worse than no slopes at all. */
static vs_status survey_at_anchor(vs_glm *self, vs_model model, bool *is_better)
{
    const vs_rows *rows = &self->data->rows;
    const size_t *first = self->problem->first_column;
    vs_iterate *iterate = &self->iterates[0];
    const size_t width = vs_model_width(self->problem, model);
    VS_TRY(vs_start_at_null(self->job, rows, self->anchor->null, width, iterate));
    watch_terms(self, model, iterate);
    for (size_t i = 0; i < model.size; i++)
        for (size_t j = first[model.terms[i]]; j < first[model.terms[i] + 1]; j++)
            iterate->coefficients[iterate->count++] = self->anchor->slopes[j];
    VS_TRY(VS_DISPATCH(self->job->isa, vs_survey)(&self->solver, iterate));
    *is_better = iterate->loss < self->data->null.least_loss;
    return VS_OK;
}

vs_status vs_glm_deviance(vs_glm *self, vs_iterate *iterate, double *deviance)
{
    double loss = 0;
    VS_TRY(vs_find_least_loss(&self->solver, iterate, &self->careful, &loss));
    const double null_loss = self->data->null.least_loss;
    *deviance = loss < null_loss ? 2 * (null_loss - loss) : 0;
    return VS_OK;
}

/* Whether the model's columns are plainly independent. If so, it has been surveyed. */
static vs_status try_full_rank(vs_glm *self, vs_model model, vs_model watched, bool *is_plain)
{
    vs_iterate *iterate = &self->iterates[0];
    *is_plain = false;
    if (vs_model_width(self->problem, model) > self->problem->z.rows)
        return VS_OK;
    bool is_surveyed = false;
    if (self->anchor && watched.size == 0)
        VS_TRY(survey_at_anchor(self, model, &is_surveyed));
    if (!is_surveyed)
        VS_TRY(survey_at_null(self, model, NULL, watched));
    *is_plain = VS_DISPATCH(self->job->isa, vs_factorise)(iterate) > DOUBTFUL_PIVOT_SHARE;
    for (size_t j = 0; j < iterate->count; j++)
        *is_plain &= iterate->information[vs_cholesky_start(j) + j] > VS_NO_INFORMATION;
    return VS_OK;
}

vs_status vs_glm_fit_model(vs_glm *self, vs_model model, vs_model watched, bool must_fit,
                           vs_glm_fit *fit)
{
    *fit = (vs_glm_fit){.rank = vs_model_width(self->problem, model), .has_mass = true};
    bool is_plain = false;
    VS_TRY(try_full_rank(self, model, watched, &is_plain));
    if (!is_plain) {
        VS_TRY(vs_fit_model(&self->rank, model.terms, model.size));
        fit->rank = self->rank.rank;
        fit->has_mass = !self->rank.singular;
    }
    fit->has_mass &= fit->rank <= self->problem->max_columns;
    if (!fit->has_mass && !must_fit)
        return VS_OK;
    if (!is_plain)
        VS_TRY(survey_at_null(self, model, &self->rank, watched));
    return vs_glm_deviance(self, &self->iterates[0], &fit->deviance);
}

double vs_glm_log_bf_of(vs_glm *self, size_t rank, double deviance)
{
    const vs_bf_row *row = vs_bf_table_row(&self->table, rank);
    return row ? vs_bf_table_at(&self->table, row, vs_q_of_deviance(deviance)) : -INFINITY;
}

vs_status vs_glm_log_bf(void *scratch, const vs_model *models, size_t count, double *log_bf)
{
    vs_glm *self = scratch;
    for (size_t i = 0; i < count; i++) {
        vs_glm_fit fit;
        VS_TRY(vs_glm_fit_model(self, models[i], (vs_model){0}, false, &fit));
        log_bf[i] = fit.has_mass ? vs_glm_log_bf_of(self, fit.rank, fit.deviance) : -INFINITY;
    }
    return vs_job_status(self->job);
}

vs_status vs_glm_model_deviance(void *scratch, vs_model model, double *deviance)
{
    vs_glm_fit fit;
    VS_TRY(vs_glm_fit_model(scratch, model, (vs_model){0}, true, &fit));
    *deviance = fit.deviance;
    return VS_OK;
}
