#include "posterior/estimate/hazard.h"

#include <math.h>
#include <string.h>

#include "math/special.h"
#include "posterior/estimate/null_part.h"

enum { POLL_ROWS = 4096 };

size_t vs_stratum_end(const vs_follow_up *data, size_t first)
{
    if (!data->stratum)
        return data->rows.count;
    size_t end = first;
    while (end < data->rows.count && data->stratum[end] == data->stratum[first])
        end++;
    return end;
}

/* Carries a member's vectors from z's units to the data's. */
typedef struct {
    const vs_units *units;
    double *slopes;       /* all 0 between uses */
    double *noise;        /* likewise */
    double *coefficients; /* the result */
    double *at_zero;      /* the result for no slopes and no noise */
} converter;

static void add_direction(const converter *self, const vs_member *member, size_t direction,
                          double amount)
{
    for (size_t j = 0; j < member->basis.rows; j++)
        self->slopes[member->columns[j]] += amount * *vs_at(member->basis, j, direction);
    if (member->null.shift)
        vs_add_noise(member->null.lean, direction, amount, self->noise);
}

/* The errors' SD in z's units. A clustered fit's members are normal ones, which have no null part
 * and estimate it. */
static double sigma_of(const vs_member *member, const vs_units *units)
{
    if (member->null.shift)
        return 1 / vs_response_length(units);
    return sqrt((member->q + member->t_mean * member->gain) / member->degrees);
}

static void add_null_noise(const converter *self, const vs_member *member, size_t source)
{
    if (member->null.shift)
        vs_add_noise(member->null.root, source, 1, self->noise);
    else
        self->noise[source] = sigma_of(member, self->units) * vs_response_length(self->units);
}

static void add_scores(const converter *self, const vs_member *member, double multiple)
{
    for (size_t i = 0; i < member->basis.columns; i++)
        add_direction(self, member, i, multiple * member->score[i]);
}

/* Gives what the slopes and noise add to the model's coefficients, and clears them. */
static void take_change(const converter *self, const vs_hazard_model *model, double *change)
{
    vs_centred_coefficients(self->units, self->slopes, self->noise, self->coefficients);
    for (size_t j = 0; j < model->width; j++) {
        const size_t place = 1 + model->columns[j];
        change[j] = self->coefficients[place] - self->at_zero[place];
    }
    memset(self->slopes, 0, self->units->candidates * sizeof *self->slopes);
    memset(self->noise, 0, self->units->null_factor.rows * sizeof *self->noise);
}

/* The root has a column for each direction, one for each `always` column, and one for t. */
static vs_status convert(vs_job *job, const converter *self, const vs_member *member,
                         vs_hazard_model *model)
{
    const vs_units *units = self->units;
    const size_t fixed = units->null_factor.rows - 1;
    const size_t directions = member->basis.columns;
    const size_t width = fixed + member->basis.rows;
    const size_t sources = directions + fixed + 1;
    model->width = width;
    model->columns = VS_NEW(job, size_t, width);
    model->centre = VS_NEW(job, double, width);
    model->mean = VS_NEW(job, double, width);
    model->root = vs_packed(vs_alloc(job, width * sources, sizeof(double)), width, sources);
    VS_TRY(vs_job_status(job));
    for (size_t j = 0; j < width; j++) {
        model->columns[j] =
            j < fixed ? units->kept_fixed[j] : units->fixed + member->columns[j - fixed];
        model->centre[j] = units->centre[model->columns[j]];
    }

    if (member->null.shift)
        memcpy(self->noise, member->null.shift, (fixed + 1) * sizeof *self->noise);
    add_scores(self, member, 1 - member->t_mean);
    take_change(self, model, model->mean);
    for (size_t j = 0; j < width; j++)
        model->mean[j] += self->at_zero[1 + model->columns[j]];

    const double sd = sqrt(1 - member->t_mean) * sigma_of(member, units);
    for (size_t i = 0; i < sources; i++) {
        if (i < directions)
            add_direction(self, member, i, sd);
        else if (i < directions + fixed)
            add_null_noise(self, member, 1 + i - directions);
        else
            add_scores(self, member, sqrt(member->t_variance));
        take_change(self, model, vs_at(model->root, 0, i));
    }
    return vs_poll(job);
}

vs_status vs_list_hazard_models(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                                vs_hazard_model **models, size_t *count)
{
    const vs_tier tier = ensemble->tiers[VS_FINE];
    const converter self = {.units = units,
                            .slopes = VS_NEW(job, double, units->candidates),
                            .noise = VS_NEW(job, double, units->null_factor.rows),
                            .coefficients = VS_NEW(job, double, vs_coefficient_count(units)),
                            .at_zero = VS_NEW(job, double, vs_coefficient_count(units))};
    vs_hazard_model *list = VS_NEW(job, vs_hazard_model, tier.count);
    VS_TRY(vs_job_status(job));
    vs_centred_coefficients(units, self.slopes, self.noise, self.at_zero);

    *models = list;
    *count = 0;
    for (size_t i = 0; i < tier.count; i++) {
        const vs_member *member = tier.components[i].member;
        if (i == 0 || member != tier.components[i - 1].member)
            VS_TRY(convert(job, &self, member, &list[(*count)++]));
        list[*count - 1].weight += tier.components[i].weight;
    }
    return VS_OK;
}

double vs_read_predictor(const vs_hazard_model *model, const vs_new_rows *rows, size_t row,
                         double *x)
{
    double predictor = rows->offset ? *vs_at(*rows->offset, row, 0) : 0;
    for (size_t j = 0; j < model->width; j++) {
        x[j] = *vs_at(rows->columns[model->columns[j]], row, 0) - model->centre[j];
        predictor += model->mean[j] * x[j];
    }
    return predictor;
}

vs_status vs_start_baseline(vs_job *job, const vs_follow_up *data, const vs_hazard_model *models,
                            size_t count, vs_baseline *baseline)
{
    size_t widest = 0;
    size_t events = 0;
    for (size_t m = 0; m < count; m++)
        if (models[m].width > widest)
            widest = models[m].width;
    for (size_t i = 0; i < data->rows.count; i++)
        events += *vs_at(*data->rows.y, i, 0) != 0;
    *baseline = (vs_baseline){.job = job,
                              .steps = VS_NEW(job, vs_hazard_step, events),
                              .means = vs_alloc(job, events * widest, sizeof(double)),
                              .predictor = VS_NEW(job, double, data->rows.count),
                              .scratch = vs_alloc(job, 3 * (widest + 1), sizeof(double))};
    return vs_job_status(job);
}

/* Sums of the risk, and then of the risk times each column. They are in units of the largest risk
 * so far, so that none overflows or vanishes. */
typedef struct {
    size_t width;
    double log_unit;
    double *at_risk;
    double *failing; /* among the events at the present time */
    double events;
} risk_sums;

static void add_row(risk_sums *sums, double predictor, const double *x, double weight,
                    bool is_event)
{
    if (predictor > sums->log_unit) {
        const double factor = exp(sums->log_unit - predictor);
        for (size_t j = 0; j <= sums->width; j++) {
            sums->at_risk[j] *= factor;
            sums->failing[j] *= factor;
        }
        sums->log_unit = predictor;
    }
    const double risk = weight * exp(predictor - sums->log_unit);
    const double failing_risk = is_event ? risk : 0;
    sums->at_risk[0] += risk;
    sums->failing[0] += failing_risk;
    for (size_t j = 0; j < sums->width; j++) {
        sums->at_risk[1 + j] += risk * x[j];
        sums->failing[1 + j] += failing_risk * x[j];
    }
    sums->events += is_event ? weight : 0;
}

/* The step's own increase, by Efron's rule: tied events leave the risk set a share at a time. */
static void take_step(risk_sums *sums, vs_hazard_step *step, double *means)
{
    double hazard = 0;
    double own_hazard = 0;
    double square = 0;
    double gone_square = 0;
    for (size_t i = 0; i < (size_t)sums->events; i++) {
        const double gone = (double)i / sums->events;
        const double increase = 1 / (sums->at_risk[0] - gone * sums->failing[0]);
        hazard += increase;
        own_hazard += (1 - gone) * increase;
        square += increase * increase;
        gone_square += gone * increase * increase;
    }
    step->log_hazard = log(hazard) - sums->log_unit;
    step->log_own_hazard = sums->events == 1 ? step->log_hazard : log(own_hazard) - sums->log_unit;
    step->relative_variance = square / (hazard * hazard);
    for (size_t j = 0; j < sums->width; j++)
        means[j] = (square * sums->at_risk[1 + j] - gone_square * sums->failing[1 + j]) / hazard;
    memset(sums->failing, 0, (sums->width + 1) * sizeof *sums->failing);
    sums->events = 0;
}

/* Turns each step's own increase into the total so far. */
static void accumulate(vs_baseline *self, size_t width)
{
    for (size_t i = self->count; i-- > 1;) {
        const vs_hazard_step *earlier = &self->steps[i];
        vs_hazard_step *step = &self->steps[i - 1];
        const double log_total = vs_log_add(earlier->log_hazard, step->log_hazard);
        const double share = exp(step->log_hazard - log_total);
        const bool is_tied = step->log_own_hazard < step->log_hazard;
        step->log_own_hazard =
            is_tied ? vs_log_add(earlier->log_hazard, step->log_own_hazard) : log_total;
        step->log_hazard = log_total;
        step->relative_variance = share * share * step->relative_variance +
                                  (1 - share) * (1 - share) * earlier->relative_variance;
        double *means = self->means + (i - 1) * width;
        for (size_t j = 0; j < width; j++)
            means[j] = share * means[j] + (1 - share) * means[width + j];
    }
}

vs_status vs_find_baseline(vs_baseline *baseline, const vs_follow_up *data,
                           const vs_hazard_model *model, size_t first)
{
    const vs_new_rows *rows = &data->rows;
    const size_t end = vs_stratum_end(data, first);
    const size_t width = model->width;
    double *x = baseline->scratch + 2 * (width + 1);
    risk_sums sums = {.width = width,
                      .log_unit = -INFINITY,
                      .at_risk = baseline->scratch,
                      .failing = baseline->scratch + width + 1};
    memset(baseline->scratch, 0, 2 * (width + 1) * sizeof(double));
    baseline->count = 0;
    for (size_t i = first; i < end; i++) {
        const double weight = rows->weights ? *vs_at(*rows->weights, i, 0) : 1;
        baseline->predictor[i] = vs_read_predictor(model, rows, i, x);
        add_row(&sums, baseline->predictor[i], x, weight, *vs_at(*rows->y, i, 0) != 0);
        const bool ends_time = i + 1 == end || data->time[i + 1] != data->time[i];
        if (ends_time && sums.events > 0) {
            vs_hazard_step *step = &baseline->steps[baseline->count];
            step->time = data->time[i];
            take_step(&sums, step, baseline->means + baseline->count * width);
            baseline->count++;
        }
        if (i % POLL_ROWS == 0)
            VS_TRY(vs_poll(baseline->job));
    }
    accumulate(baseline, width);
    return VS_OK;
}

size_t vs_step_at(const vs_baseline *baseline, double time)
{
    size_t low = 0;
    size_t high = baseline->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (baseline->steps[middle].time <= time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
