#include "posterior/estimate/survival.h"

#include <math.h>

#include "base/threads.h"
#include "math/householder.h"

/* Survival is 0 long before this. */
static const double LARGEST_LOG_HAZARD = 100;

static void add_stratum(const vs_baseline *baseline, const vs_follow_up *data, size_t first,
                        double weight, double *expected)
{
    const size_t end = vs_stratum_end(data, first);
    size_t place = 0;
    for (size_t i = first; i < end; i++) {
        while (place < baseline->count && baseline->steps[place].time > data->time[i])
            place++;
        if (place == baseline->count)
            return;
        const vs_hazard_step *step = &baseline->steps[place];
        const bool is_event = *vs_at(*data->rows.y, i, 0) != 0;
        const double log_hazard = is_event ? step->log_own_hazard : step->log_hazard;
        expected[i] += weight * exp(baseline->predictor[i] + log_hazard);
    }
}

vs_status vs_add_expected_events(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                                 const vs_follow_up *data, double *expected)
{
    vs_hazard_model *models = NULL;
    size_t count = 0;
    vs_baseline baseline;
    VS_TRY(vs_list_hazard_models(job, ensemble, units, &models, &count));
    VS_TRY(vs_start_baseline(job, data, models, count, &baseline));
    for (size_t m = 0; m < count; m++)
        for (size_t first = 0; first < data->rows.count; first = vs_stratum_end(data, first)) {
            VS_TRY(vs_find_baseline(&baseline, data, &models[m], first));
            add_stratum(&baseline, data, first, models[m].weight, expected);
        }
    return VS_OK;
}

/* A model's baseline at the times that are wanted. */
typedef struct {
    vs_hazard_step *steps;
    double *loadings; /* by time: the root's transpose times the step's means */
} sampled_baseline;

typedef struct {
    vs_baseline baseline;
    double *x;
    double *predictor; /* by model */
    double *loadings;  /* by model: the root's transpose times x */
    double *weight;    /* these three are the mixture's */
    double *location;
    double *inverse_scale;
} workspace;

typedef struct {
    vs_job *job;
    const vs_follow_up *data;
    const vs_curves *curves;
    vs_hazard_model *models;
    size_t model_count;
    size_t stride; /* no model's root has more rows or columns */
    const vs_student *normal;
    double standard; /* its quantile at the lower limit */
    workspace *workspaces;

    /* These describe one stratum. */
    size_t first;
    sampled_baseline *sampled; /* by model */
    size_t *new_rows;
} curve_pass;

static void find_loadings(const vs_hazard_model *model, const double *x, double *loadings)
{
    for (size_t i = 0; i < model->root.columns; i++)
        loadings[i] = vs_dot(vs_at(model->root, 0, i), x, model->width);
}

static vs_status sample_baseline(void *data, size_t m, size_t worker)
{
    const curve_pass *self = data;
    const vs_hazard_model *model = &self->models[m];
    vs_baseline *baseline = &self->workspaces[worker].baseline;
    VS_TRY(vs_find_baseline(baseline, self->data, model, self->first));
    for (size_t t = 0; t < self->curves->time_count; t++) {
        const size_t place = vs_step_at(baseline, self->curves->times[t]);
        self->sampled[m].steps[t].log_hazard = -INFINITY;
        if (place == baseline->count)
            continue;
        self->sampled[m].steps[t] = baseline->steps[place];
        find_loadings(model, baseline->means + place * model->width,
                      self->sampled[m].loadings + t * model->root.columns);
    }
    return VS_OK;
}

/* The posterior of the log cumulative hazard of the workspace's row. */
static void fill_mixture(const curve_pass *self, const workspace *at, size_t t, vs_mixture *mixture)
{
    for (size_t m = 0; m < self->model_count; m++) {
        const size_t sources = self->models[m].root.columns;
        const vs_hazard_step *step = &self->sampled[m].steps[t];
        const double *own = at->loadings + m * self->stride;
        const double *typical = self->sampled[m].loadings + t * sources;
        double variance = step->relative_variance;
        for (size_t i = 0; i < sources; i++)
            variance += (own[i] - typical[i]) * (own[i] - typical[i]);
        mixture->weight[m] = self->models[m].weight;
        mixture->location[m] = at->predictor[m] + step->log_hazard;
        mixture->inverse_scale[m] = 1 / sqrt(variance);
    }
    vs_finish_mixture(mixture);
}

/* The mean and SD follow the rule of outcome.h. */
static void record(const curve_pass *self, const vs_mixture *mixture, size_t cell)
{
    const vs_curves *to = self->curves;
    const double reference = exp(-exp(mixture->centre));
    double gap = 0;
    double square = 0;
    for (size_t m = 0; m < mixture->count; m++) {
        const double hazard = exp(fmin(mixture->location[m], LARGEST_LOG_HAZARD));
        const double survival = exp(-hazard);
        const double sd = survival * hazard / mixture->inverse_scale[m];
        gap += mixture->weight[m] * (survival - reference);
        square += mixture->weight[m] * ((survival - reference) * (survival - reference) + sd * sd);
    }
    const double tail = (1 - to->level) / 2;
    to->mean[cell] = fmin(fmax(reference + gap, 0), 1);
    to->sd[cell] = sqrt(fmax(square - gap * gap, 0));
    to->lower[cell] = exp(-exp(vs_mixture_quantile(mixture, VS_UPPER, tail, self->standard)));
    to->upper[cell] = exp(-exp(vs_mixture_quantile(mixture, VS_LOWER, tail, self->standard)));
}

static vs_status trace_curve(void *data, size_t task, size_t worker)
{
    const curve_pass *self = data;
    const vs_curves *curves = self->curves;
    const workspace *at = &self->workspaces[worker];
    const size_t row = self->new_rows[task];
    for (size_t m = 0; m < self->model_count; m++) {
        at->predictor[m] = vs_read_predictor(&self->models[m], &curves->rows, row, at->x);
        find_loadings(&self->models[m], at->x, at->loadings + m * self->stride);
    }

    vs_student_run run = {self->normal, 0, self->model_count};
    vs_mixture mixture = {.by_degrees = {&run, 1},
                          .isa = self->job->isa,
                          .count = self->model_count,
                          .weight = at->weight,
                          .location = at->location,
                          .inverse_scale = at->inverse_scale};
    for (size_t t = 0; t < curves->time_count; t++) {
        if (self->sampled[0].steps[t].log_hazard == -INFINITY)
            continue;
        fill_mixture(self, at, t, &mixture);
        record(self, &mixture, row * curves->time_count + t);
        VS_TRY(vs_poll(self->job));
    }
    return VS_OK;
}

static vs_status make_room(curve_pass *self)
{
    vs_job *job = self->job;
    const size_t count = self->model_count;
    const size_t times = self->curves->time_count;
    self->sampled = VS_NEW(job, sampled_baseline, count);
    self->workspaces = VS_NEW(job, workspace, job->threads);
    self->new_rows = VS_NEW(job, size_t, self->curves->rows.count);
    VS_TRY(vs_job_status(job));
    for (size_t m = 0; m < count; m++) {
        const vs_matrix root = self->models[m].root;
        self->sampled[m].steps = VS_NEW(job, vs_hazard_step, times);
        self->sampled[m].loadings = vs_alloc(job, times * root.columns, sizeof(double));
        if (root.rows >= self->stride)
            self->stride = root.rows + 1;
    }
    for (size_t worker = 0; worker < job->threads; worker++) {
        workspace *at = &self->workspaces[worker];
        at->x = VS_NEW(job, double, self->stride);
        at->predictor = VS_NEW(job, double, count);
        at->loadings = vs_alloc(job, count * self->stride, sizeof(double));
        at->weight = VS_NEW(job, double, vs_padded(count));
        at->location = VS_NEW(job, double, vs_padded(count));
        at->inverse_scale = VS_NEW(job, double, vs_padded(count));
        VS_TRY(vs_start_baseline(job, self->data, self->models, count, &at->baseline));
    }
    return VS_OK;
}

static vs_status trace_stratum(curve_pass *self)
{
    const vs_curves *curves = self->curves;
    size_t count = 0;
    const double stratum = self->data->stratum ? self->data->stratum[self->first] : 0;
    for (size_t row = 0; row < curves->rows.count; row++)
        if (curves->stratum[row] == stratum)
            self->new_rows[count++] = row;
    if (count == 0)
        return vs_poll(self->job);
    VS_TRY(vs_parallel(self->job, self->model_count, sample_baseline, self));
    return vs_parallel(self->job, count, trace_curve, self);
}

vs_status vs_find_curves(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                         const vs_follow_up *data, const vs_curves *curves)
{
    curve_pass self = {.job = job, .data = data, .curves = curves, .normal = ensemble->typical};
    self.standard = vs_student_quantile(self.normal, job->isa, (1 - curves->level) / 2);
    VS_TRY(vs_list_hazard_models(job, ensemble, units, &self.models, &self.model_count));
    VS_TRY(make_room(&self));
    for (size_t cell = 0; cell < curves->rows.count * curves->time_count; cell++) {
        const size_t row = cell / curves->time_count;
        const double survival = isnan(curves->stratum[row]) ? NAN : 1;
        curves->row[cell] = (double)(row + 1);
        curves->time[cell] = curves->times[cell % curves->time_count];
        curves->mean[cell] = survival;
        curves->sd[cell] = 1 - survival;
        curves->lower[cell] = survival;
        curves->upper[cell] = survival;
    }
    for (; self.first < data->rows.count; self.first = vs_stratum_end(data, self.first))
        VS_TRY(trace_stratum(&self));
    return VS_OK;
}
