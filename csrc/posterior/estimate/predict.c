#include "posterior/estimate/predict.h"

#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "data/scan.h"
#include "posterior/estimate/combination.h"

/* The running sums of this many rows stay in the first cache. */
enum { SUM_ROWS = 2048, SUM_COLUMNS = 256, TASK_VALUES = 1 << 19, BLOCKS_PER_TASK = 8 };

/* A prediction is nearly one Student's t when little of its variance comes from the slopes, and the
 * models agree on sigma. These bound those two for each shortcut, which then moves a 95% limit by
 * 0.001 SD or less, and at worst 0.01. Far tails take no shortcut: rare models rule there. */
static const double SINGLE_SHARE = 0.02, SINGLE_SPREAD = 1e-3;
static const double COARSE_SHARE = 0.1, COARSE_SPREAD = 1e-2;
static const double FAR_TAIL = 3.3;

/* Where the models disagree on sigma by more than this, as saturated ones do, no resample will do.
 */
static const double FINE_SPREAD = 0.25;

/* A quantile is not refined to suit components narrower than this share of the whole. */
static const double NARROWEST_SHARE = 0.02;

static vs_detail finest(const vs_ensemble *ensemble)
{
    return ensemble->scale_spread <= FINE_SPREAD ? VS_FINE : VS_COMPLETE;
}

typedef struct {
    vs_job *job;
    const vs_units *units;
    const vs_new_rows *rows;
    const double *coefficients;
    size_t task_rows;
    double *mean;
} mean_pass;

static vs_status average_rows(void *data, size_t task, size_t worker)
{
    (void)worker;
    const mean_pass *self = data;
    const size_t width = self->units->fixed + self->units->candidates;
    const size_t end = vs_least((task + 1) * self->task_rows, self->rows->count);
    const double start = self->coefficients[0];
    const double centre = vs_response_centre(self->units);
    for (size_t first = task * self->task_rows; first < end; first += SUM_ROWS) {
        const size_t count = vs_least(SUM_ROWS, end - first);
        double *mean = self->mean + first;
        double sum[SUM_ROWS] = {0};
        for (size_t j = 0; j < width; j += SUM_COLUMNS) {
            VS_DISPATCH(self->job->isa, vs_add_columns)
            (self->rows->columns + j, self->units->centre + j, self->coefficients + 1 + j,
             vs_least(SUM_COLUMNS, width - j), first, count, sum);
            VS_TRY(vs_poll(self->job));
        }
        for (size_t i = 0; i < count; i++)
            mean[i] = centre + (start + sum[i]);
        for (size_t i = 0; self->rows->offset && i < count; i++)
            mean[i] += *vs_at(*self->rows->offset, first + i, 0);
    }
    return VS_OK;
}

vs_status vs_predict_means(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                           const vs_new_rows *rows, double *mean)
{
    const size_t width = vs_coefficient_count(units);
    double *coefficients = VS_NEW(job, double, width);
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_mean_coefficients(job, ensemble, units, coefficients));
    mean_pass self = {.job = job,
                      .units = units,
                      .rows = rows,
                      .coefficients = coefficients,
                      .task_rows = (TASK_VALUES / width / SUM_ROWS + 1) * SUM_ROWS};
    self.mean = mean;
    const size_t tasks = (rows->count + self.task_rows - 1) / self.task_rows;
    return vs_parallel(job, tasks, average_rows, &self);
}

typedef struct {
    const vs_new_rows *rows;
    const vs_prediction *prediction;
    double tail;     /* the probability beyond each limit */
    double standard; /* Student's quantile of that */
    double ones[VS_BLOCK];
    vs_block *blocks; /* by worker */
} spread_pass;

static void load_run(const spread_pass *self, const vs_block *block, size_t column, size_t first,
                     double *run)
{
    const vs_matrix from = self->rows->columns[column];
    VS_DISPATCH(block->job->isa, vs_standardise)
    (vs_at(from, first, 0), from.row_step, block->units->centre[column], 1, self->ones,
     block->count, run);
}

/* The variance of the row's own error, over sigma^2. */
static double error_share(const spread_pass *self, size_t row)
{
    const vs_matrix *weights = self->rows->weights;
    if (!self->prediction->with_error || self->prediction->link != VS_IDENTITY_LINK)
        return 0;
    return weights ? 1 / fabs(*vs_at(*weights, row, 0)) : 1;
}

static void load_block(const spread_pass *self, vs_block *block, size_t first)
{
    const vs_units *units = block->units;
    block->count = vs_least(VS_BLOCK, self->rows->count - first);
    for (size_t i = 0; i < block->count; i++) {
        block->null[i] = 1;
        block->extra[i] = error_share(self, first + i);
        if (self->rows->level_variances)
            block->extra[i] += *vs_at(*self->rows->level_variances, first + i, 0);
    }
    for (size_t j = 1; j < units->null_factor.rows; j++)
        load_run(self, block, units->kept_fixed[j - 1], first, block->null + j * VS_BLOCK);
    for (size_t j = 0; j < block->ensemble->active_count; j++)
        load_run(self, block, units->fixed + block->ensemble->active[j], first,
                 block->a + j * VS_BLOCK);
}

/* The observed response less the mean, in z's units; 0 if no density is wanted. */
static double residual_of(const spread_pass *self, const vs_block *block, size_t row)
{
    if (!self->prediction->log_density)
        return 0;
    const double residual = *vs_at(*self->rows->y, row, 0) - self->prediction->mean[row];
    return residual / vs_response_length(block->units);
}

/* All but the log density are about the mean, and all are in z's units. */
typedef struct {
    double sd;
    double lower;
    double upper;
    double log_density;
} answer;

static inline void record(const spread_pass *self, const vs_block *block, size_t row, answer found)
{
    const vs_prediction *to = self->prediction;
    const double unit = vs_response_length(block->units);
    if (to->sd) {
        to->sd[row] = unit * found.sd;
        to->lower[row] = to->mean[row] + unit * found.lower;
        to->upper[row] = to->mean[row] + unit * found.upper;
    }
    if (to->log_density)
        to->log_density[row] = found.log_density - log(unit);
    if (to->expected)
        to->expected[row] = NAN;
}

static inline answer one_student(const spread_pass *self, const vs_student *student,
                                 double variance, double residual)
{
    const double sd = sqrt(variance);
    const double scale = sd / sqrt(student->variance);
    answer found = {sd, self->standard * scale, -self->standard * scale, 0};
    if (self->prediction->log_density) {
        const double excess = residual * residual / (scale * scale * student->degrees);
        found.log_density = log(student->peak / scale) - (student->degrees + 1) / 2 * log1p(excess);
    }
    return found;
}

static answer from_mixture(const spread_pass *self, const vs_mixture *mixture, double sd,
                           double residual)
{
    answer found = {.sd = sd};
    if (self->prediction->sd) {
        found.lower = vs_mixture_quantile(mixture, VS_LOWER, self->tail, self->standard);
        found.upper = vs_mixture_quantile(mixture, VS_UPPER, self->tail, self->standard);
    }
    if (self->prediction->log_density)
        found.log_density = vs_mixture_log_density(mixture, residual);
    return found;
}

static void record_limits(const spread_pass *self, size_t row, vs_mixture *mixture, double unit)
{
    const vs_prediction *to = self->prediction;
    const double sd = vs_mixture_sd(mixture);
    answer found = {0};
    if (unit * sd > 2 * VS_LEAST_PREDICTOR_SD) {
        mixture->narrowest = fmax(mixture->narrowest, NARROWEST_SHARE * sd);
        found = from_mixture(self, mixture, sd, 0);
    }
    to->sd[row] = unit * found.sd;
    to->lower[row] = vs_inverse_link(to->link, to->mean[row] + unit * found.lower);
    to->upper[row] = vs_inverse_link(to->link, to->mean[row] + unit * found.upper);
}

static void record_new_count(const spread_pass *self, size_t row, vs_new_count count)
{
    const vs_prediction *to = self->prediction;
    if (to->sd) {
        to->sd[row] = vs_count_sd(count);
        to->lower[row] = vs_count_quantile(count, self->tail, self->standard);
        to->upper[row] = vs_count_quantile(count, 1 - self->tail, -self->standard);
    }
    if (to->log_density)
        to->log_density[row] = vs_count_log_probability(count, *vs_at(*self->rows->y, row, 0));
}

/* For a family of known scale, or one that clusters made normal, given the mixture of the row's
 * linear predictor. */
static void record_outcome(const spread_pass *self, const vs_block *block, size_t row,
                           vs_mixture *mixture)
{
    const vs_prediction *to = self->prediction;
    const double unit = vs_response_length(block->units);
    if (to->sd && !to->with_error)
        record_limits(self, row, mixture, unit);
    if (to->link == VS_IDENTITY_LINK)
        return;

    vs_mean_response outcome;
    VS_DISPATCH(mixture->isa, vs_find_mean_response)
    (mixture, to->link, to->mean[row], unit, &outcome);
    to->expected[row] = outcome.mean;
    if (to->with_error && to->link == VS_LOG_LINK) {
        record_new_count(self, row, vs_new_count_of(outcome, block->ensemble->alpha));
    } else if (to->log_density) {
        const double successes = *vs_at(*self->rows->y, row, 0);
        const double trials = self->rows->trials ? *vs_at(*self->rows->trials, row, 0) : 1;
        to->log_density[row] = vs_successes_log_probability(outcome, successes, trials);
    } else if (to->sd && to->sd[row] > 0) {
        to->sd[row] = outcome.sd;
    }
}

/* The rows of a block that wait for the mixtures of each tier. */
typedef struct {
    size_t which[VS_TIERS][VS_BLOCK];
    size_t count[VS_TIERS];
} queues;

static void enqueue(queues *waiting, vs_detail detail, size_t i)
{
    waiting->which[detail][waiting->count[detail]++] = i;
}

/* Answers the rows that need no mixture, and queues the rest. */
static void answer_or_queue(const spread_pass *self, const vs_block *block, size_t first,
                            queues *waiting)
{
    const vs_ensemble *ensemble = block->ensemble;
    const bool is_linear = self->prediction->link == VS_IDENTITY_LINK;
    const bool one_may_do = is_linear && ensemble->scale_spread <= SINGLE_SPREAD;
    const bool coarse_may_do =
        is_linear && ensemble->scale_spread <= COARSE_SPREAD && ensemble->sampled;
    for (size_t i = 0; i < block->count; i++) {
        const size_t row = first + i;
        const double variance = block->variance[i];
        const double residual = residual_of(self, block, row);
        const double slopes_share = block->from_slopes[i] / variance;
        const bool is_missing =
            !isfinite(self->prediction->mean[row]) || isnan(block->extra[i]) || isnan(residual);
        const bool is_central =
            residual * residual <= FAR_TAIL * FAR_TAIL * variance && self->standard >= -FAR_TAIL;

        if (is_missing)
            record(self, block, row, (answer){NAN, NAN, NAN, NAN});
        else if (isinf(block->extra[i])) /* a weight of 0 */
            record(self, block, row, (answer){INFINITY, -INFINITY, INFINITY, NAN});
        else if (is_central && one_may_do && slopes_share <= SINGLE_SHARE)
            record(self, block, row, one_student(self, ensemble->typical, variance, residual));
        else if (is_central && coarse_may_do && slopes_share <= COARSE_SHARE)
            enqueue(waiting, VS_COARSE, i);
        else
            enqueue(waiting, finest(ensemble), i);
    }
}

/* A coarse mixture that is too far from the known moments sends its row on to the fine tier. */
static vs_status answer_queue(const spread_pass *self, vs_block *block, size_t first,
                              queues *waiting, vs_detail detail)
{
    for (size_t done = 0; done < waiting->count[detail]; done += VS_MAX_LANES) {
        const size_t *which = waiting->which[detail] + done;
        const size_t count = vs_least(VS_MAX_LANES, waiting->count[detail] - done);
        vs_mixture mixtures[VS_MAX_LANES];
        VS_TRY(vs_block_mixtures(block, detail, which, count, mixtures));
        for (size_t lane = 0; lane < count; lane++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): set by enqueue. */
            const size_t i = which[lane];
            vs_mixture *mixture = &mixtures[lane];
            mixture->rough = block->ensemble->sampled;
            if (vs_has_known_scale(block->ensemble) || self->prediction->link != VS_IDENTITY_LINK) {
                record_outcome(self, block, first + i, mixture);
                continue;
            }
            const bool matched =
                mixture->rough && vs_match_moments(mixture, 0, sqrt(block->variance[i]));
            if (!matched && detail == VS_COARSE) {
                enqueue(waiting, VS_FINE, i);
                continue;
            }
            const double sd = vs_combination_sd(block, i, mixture);
            const double residual = residual_of(self, block, first + i);
            record(self, block, first + i, from_mixture(self, mixture, sd, residual));
        }
    }
    return VS_OK;
}

static vs_status spread_rows(void *data, size_t task, size_t worker)
{
    const spread_pass *self = data;
    vs_block *block = &self->blocks[worker];
    const size_t task_rows = (size_t)BLOCKS_PER_TASK * VS_BLOCK;
    const size_t end = vs_least((task + 1) * task_rows, self->rows->count);
    if (!block->a)
        VS_TRY(vs_start_block(block->job, block->ensemble, block->units, finest(block->ensemble),
                              block));
    for (size_t first = task * task_rows; first < end; first += VS_BLOCK) {
        queues waiting;
        memset(waiting.count, 0, sizeof waiting.count);
        load_block(self, block, first);
        VS_TRY(VS_DISPATCH(block->job->isa, vs_settle_block)(block));
        answer_or_queue(self, block, first, &waiting);
        VS_TRY(answer_queue(self, block, first, &waiting, VS_COARSE));
        VS_TRY(answer_queue(self, block, first, &waiting, finest(block->ensemble)));
    }
    vs_set_progress(block->job, (double)end / (double)self->rows->count);
    return VS_OK;
}

vs_status vs_predict_spreads(vs_job *job, const vs_ensemble *ensemble, const vs_units *units,
                             const vs_new_rows *rows, const vs_prediction *prediction)
{
    const size_t task_rows = (size_t)BLOCKS_PER_TASK * VS_BLOCK;
    spread_pass self = {.rows = rows,
                        .prediction = prediction,
                        .tail = (1 - prediction->level) / 2,
                        .blocks = VS_NEW(job, vs_block, job->threads)};
    VS_TRY(vs_job_status(job));
    self.standard =
        prediction->sd ? vs_student_quantile(ensemble->typical, job->isa, self.tail) : 0;
    for (size_t i = 0; i < VS_BLOCK; i++)
        self.ones[i] = 1;
    for (size_t worker = 0; worker < job->threads; worker++)
        self.blocks[worker] = (vs_block){.job = job, .ensemble = ensemble, .units = units};
    return vs_parallel(job, (rows->count + task_rows - 1) / task_rows, spread_rows, &self);
}
