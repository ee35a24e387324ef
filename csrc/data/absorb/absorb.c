#include "data/absorb/absorb.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/threads.h"
#include "data/absorb/system.h"
#include "data/rank.h"
#include "data/scan.h"

/* A sweep that leaves less than this share of a column's square has lost digits, and is repeated.
 * So is the first, if the second factor has so many levels that its system may be ill-conditioned.
 */
static const double CANCELLED_SHARE = 1e-4;
enum { MOST_SWEEPS = 4, WELL_CONDITIONED_LEVELS = 100 };

typedef struct {
    vs_job *job;
    const vs_absorb_request *request;
    vs_absorbed result;
    vs_level_system system;
    double *scratch; /* by worker: one sweep's effects, and then the system's space */
    size_t scratch_size;
} absorber;

static inline double weight_of(const vs_absorb_request *request, size_t row)
{
    return request->weights ? *vs_at(*request->weights, row, 0) : 1;
}

/* Fills `effects` with the least squares of the values. */
static vs_status find_effects(const absorber *self, const double *values, double *effects)
{
    const vs_absorb_request *request = self->request;
    const vs_row_levels *levels = request->levels;
    const vs_cells *cells = request->cells;
    double *first = effects;
    double *second = first + cells->first_levels;
    memset(effects, 0, self->result.effects.rows * sizeof *effects);
    for (size_t i = 0; i < levels->rows; i++)
        first[levels->first[i]] += weight_of(request, i) * values[i];
    for (size_t level = 0; level < cells->first_levels; level++)
        first[level] /= cells->first_weight[level];
    if (cells->second_levels == 1)
        return vs_poll(self->job);

    VS_TRY(vs_poll(self->job));
    for (size_t i = 0; i < levels->rows; i++)
        second[levels->second[i]] += weight_of(request, i) * (values[i] - first[levels->first[i]]);
    VS_TRY(vs_solve_levels(&self->system, second, second + cells->second_levels));
    for (size_t level = 0; level < cells->first_levels; level++)
        first[level] -= vs_mean_in_level(cells, level, second);
    return vs_poll(self->job);
}

/* Weighted means of squares. */
typedef struct {
    double taken;
    double left;
} squares;

static squares subtract_effects(const vs_absorb_request *request, const double *effects,
                                double *values)
{
    const vs_row_levels *levels = request->levels;
    const double *second = effects + levels->first_levels;
    double taken = 0;
    double left = 0;
    for (size_t i = 0; i < levels->rows; i++) {
        const double weight = weight_of(request, i);
        const double effect = effects[levels->first[i]] + second[levels->second[i]];
        values[i] -= effect;
        taken += weight * effect * effect;
        left += weight * values[i] * values[i];
    }
    return (squares){taken / request->cells->total_weight, left / request->cells->total_weight};
}

/* Leaves the residuals in `values`, and adds their effects to `total`. */
static vs_status sweep_until_settled(const absorber *self, double *values, double *total,
                                     double *scratch, squares *found)
{
    const bool needs_two = self->request->cells->second_levels > WELL_CONDITIONED_LEVELS;
    *found = (squares){0};
    for (size_t sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        VS_TRY(find_effects(self, values, scratch));
        const squares last = subtract_effects(self->request, scratch, values);
        for (size_t level = 0; level < self->result.effects.rows; level++)
            total[level] += scratch[level];
        found->taken += last.taken;
        found->left = last.left;
        if (last.left >= CANCELLED_SHARE * last.taken && (sweep > 0 || !needs_two))
            break;
    }
    return vs_poll(self->job);
}

/* By the rule of data/rank.h. `offset` is the column's mean. */
static bool is_spanned(squares found, double offset)
{
    const double centred = found.taken + found.left;
    const double rounding = DBL_EPSILON * DBL_EPSILON * (centred + offset * offset);
    return centred == 0 || found.left <= centred * vs_singular_below(rounding / centred);
}

static vs_status absorb_column(void *data, size_t j, size_t worker)
{
    const absorber *self = data;
    const vs_absorb_request *request = self->request;
    const vs_matrix column = request->columns[j];
    vs_range range;
    VS_TRY(VS_DISPATCH(self->job->isa, vs_scan_columns)(self->job, &column, 1, request->weights,
                                                        1 / request->cells->total_weight, &range));
    if (!isfinite(range.mean))
        return vs_fail(self->job, "the data hold a value that is not finite");
    const double mean = fmin(fmax(range.mean, range.least), range.most);
    const double scale = vs_power_of_two_scale(range);

    double *values = vs_at(self->result.within, 0, j);
    for (size_t i = 0; i < column.rows; i++)
        values[i] = *vs_at(column, i, 0) * scale - mean * scale;
    double *effects = vs_at(self->result.effects, 0, j);
    memset(effects, 0, self->result.effects.rows * sizeof *effects);
    double *scratch = self->scratch + worker * self->scratch_size;
    squares found;
    VS_TRY(sweep_until_settled(self, values, effects, scratch, &found));

    const double unit = is_spanned(found, mean * scale) ? 0 : 1 / scale;
    for (size_t i = 0; i < column.rows; i++)
        values[i] = mean + unit * values[i];
    for (size_t level = 0; level < self->result.effects.rows; level++)
        effects[level] /= scale;
    self->result.spread[j] = sqrt(found.taken) / scale;
    return VS_OK;
}

vs_status vs_absorb(vs_job *job, const vs_absorb_request *request, vs_absorbed result)
{
    absorber self = {.job = job, .request = request, .result = result};
    self.scratch_size = result.effects.rows + vs_level_scratch(request->cells);
    self.scratch = vs_alloc(job, job->threads, self.scratch_size * sizeof(double));
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_start_level_system(job, request->cells, &self.system));
    return vs_parallel(job, request->count, absorb_column, &self);
}
