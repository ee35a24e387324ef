/* The weights of all of a model's neighbours, from its sweep. */
#include <float.h>

#include "family/gaussian/scratch.h"
#include "prior/bf_lookup.h"

/* Below these, the sweep's rounding errors could matter. */
typedef struct {
    double pivot, q;
} trust_limits;

static trust_limits trust_limits_of(const vs_gaussian *self)
{
    const vs_sweep *sweep = &self->sweep;
    const double q = vs_doubtful_q(self->problem, sweep->inflation) * sweep->largest_q;
    return (trust_limits){vs_doubtful_pivot(sweep->inflation),
                          q > self->problem->q_floor ? q : -INFINITY};
}

static bool may_flip(const vs_gaussian *self, const vs_neighbourhood *around, size_t term)
{
    const vs_problem *problem = self->problem;
    if (around->flip_prior[term] == -INFINITY)
        return false;
    if (around->present[term])
        return true;
    const size_t least_gain = vs_may_overlap(problem, term) ? 1 : vs_term_width(problem, term);
    return around->model.size < problem->max_terms &&
           self->sweep.count + least_gain <= problem->max_columns;
}

/* The rank that a flip would leave; past the limit if it is no flip to make. */
static size_t rank_after(const vs_gaussian *self, const vs_neighbourhood *around, size_t term)
{
    if (self->flipped_rank)
        return self->flipped_rank[term];
    if (around->flip_prior[term] == -INFINITY)
        return SIZE_MAX;
    const size_t k = self->sweep.count;
    if (self->sweep.inside[term] != 0)
        return k - 1;
    return k < self->problem->max_terms && k < self->problem->max_columns ? k + 1 : SIZE_MAX;
}

/* The table's rows for a vector of terms, from `first` on. */
static vs_status rows_of(vs_gaussian *self, const vs_neighbourhood *around, size_t first,
                         vs_bf_lanes *lanes)
{
    for (int lane = 0; lane < VS_LANES; lane++) {
        const size_t rank = rank_after(self, around, first + (size_t)lane);
        const vs_bf_row *row = vs_bf_table_row(&self->table, rank);
        if (!row)
            return vs_job_status(self->job);
        vs_set_bf_lane(lanes, lane, row);
    }
    return VS_OK;
}

/* A Q of NaN makes its look-up NaN. */
VS_INLINE vs_bf_place locate(const vs_bf_table *table, const vs_bf_lanes *lanes, vs_vec q)
{
    vs_bf_place place = vs_bf_locate(table, lanes, q);
    place.offset += 0 * q;
    return place;
}

static vs_status fit_flipped(vs_gaussian *self, const vs_neighbourhood *around, size_t term,
                             double least_pivot, vs_fit_summary *fit)
{
    const vs_sweep *sweep = &self->sweep;
    const bool is_present = around->present[term];
    *fit = vs_sweep_flipped(&self->sweep, term, is_present, least_pivot);
    if (!vs_may_overlap(self->problem, term))
        return VS_OK;

    const size_t columns = sweep->count + sweep->aliased_count;
    const size_t width = vs_term_width(self->problem, term);
    const size_t aliased = (is_present ? columns - width : columns + width) - fit->rank;
    const size_t confirmed = is_present ? 0 : sweep->aliased_count;
    if (aliased == confirmed)
        return VS_OK;
    return vs_confirm_aliased(&self->aliases, around->model, term, aliased, fit);
}

static vs_status locate_terms(vs_gaussian *self, const vs_neighbourhood *around, size_t stride)
{
    const trust_limits least = trust_limits_of(self);
    for (size_t term = 0; term < stride; term++) {
        vs_fit_summary fit = VS_NO_MASS;
        if (may_flip(self, around, term))
            VS_TRY(fit_flipped(self, around, term, least.pivot, &fit));
        self->flipped_q[term] = fit.q > least.q ? fit.q : NAN;
        self->flipped_rank[term] = fit.rank;
        if (self->diluted_prior)
            self->diluted_prior[term] =
                around->flip_prior[term] + self->problem->dilution * fit.log_determinant;
    }
    vs_bf_place *places = self->places;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        vs_bf_lanes lanes = {0};
        VS_TRY(rows_of(self, around, j, &lanes));
        *places++ = locate(&self->table, &lanes, vs_load(self->flipped_q + j));
    }
    return VS_OK;
}

/* The same when every term is one column, so that only two rows of the table are in play. */
static vs_status locate_columns(vs_gaussian *self, const vs_neighbourhood *around, size_t stride)
{
    const size_t k = self->sweep.count;
    const bool is_full = k >= self->problem->max_terms;
    const vs_bf_row *fewer = vs_bf_table_row(&self->table, k - (k > 0));
    const vs_bf_row *more = vs_bf_table_row(&self->table, is_full ? SIZE_MAX : k + 1);
    if (!fewer || !more)
        return vs_job_status(self->job);

    /* Copies tell the compiler that storing vectors changes none of these. */
    const vs_bf_table table = self->table;
    const trust_limits least = trust_limits_of(self);
    const double *diagonal = self->sweep.diagonal;
    const double *cross = self->sweep.cross;
    const double *inside = self->sweep.inside;
    const double *flip_prior = around->flip_prior;
    const double *pivot_floor = self->sweep.gram->pivot_floor;
    const vs_vec q = vs_splat(self->sweep.q);
    const vs_vec may_add = vs_splat(is_full ? 0 : 1);
    const vs_vec tops[] = {vs_splat(fewer->top), vs_splat(more->top)};
    const vs_bits origins[] = {fewer->origin + (vs_bits){0}, more->origin + (vs_bits){0}};
    double *flipped_q = self->flipped_q;
    vs_bf_place *places = self->places;

    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec pivot = vs_load(diagonal + j);
        const vs_vec product = vs_load(cross + j);
        const vs_vec in = vs_load(inside + j);
        const vs_vec least_pivot = vs_max(vs_load(pivot_floor + j), vs_splat(least.pivot));
        vs_vec flipped = q - product * product / pivot;
        flipped = vs_select(flipped > least.q, flipped, vs_splat(NAN));
        flipped = vs_select(pivot * (1 - 2 * in) > least_pivot, flipped, vs_splat(NAN));
        flipped = vs_select(vs_load(flip_prior + j) > -INFINITY, flipped, q);
        flipped = vs_select(in + may_add > 0, flipped, q);
        vs_store(flipped_q + j, flipped);

        vs_bf_lanes lanes;
        lanes.top = vs_select(in > 0, tops[0], tops[1]);
        lanes.origin = (vs_bits)vs_select(in > 0, (vs_vec)origins[0], (vs_vec)origins[1]);
        *places++ = locate(&table, &lanes, flipped);
    }
    return VS_OK;
}

/* Flipping a column multiplies the determinant by the size of its diagonal element. */
static void dilute_columns(vs_gaussian *self, const vs_neighbourhood *around, size_t stride)
{
    const double power = self->problem->dilution;
    const double log_determinant = self->sweep.log_determinant;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec ratio = vs_max(vs_abs(vs_load(self->sweep.diagonal + j)), vs_splat(DBL_MIN));
        const vs_vec log_factor = power * (log_determinant + vs_log(ratio));
        vs_store(self->diluted_prior + j, vs_load(around->flip_prior + j) + log_factor);
    }
}

/* Gives no weight to adding an exact copy of one of the model's columns. */
VS_INLINE vs_vec without_copies(const vs_sweep *sweep, size_t first, vs_vec log_weight)
{
    const double *original = sweep->gram->original;
    const vs_vec own = vs_load(original + first);
    vs_mask is_copy = own < 0;
    for (size_t i = 0; i < sweep->count; i++)
        is_copy |= own == original[sweep->rows[i].column];
    is_copy &= vs_load(sweep->inside + first) == 0;
    return vs_select(is_copy, vs_splat(-INFINITY), log_weight);
}

/* Builds the pieces of the table that were missing. Where Q is in doubt, NaN stays. */
static vs_status look_up_again(vs_gaussian *self, const vs_neighbourhood *around, size_t stride,
                               double *log_weight, bool *complete)
{
    const bool has_copies = self->gram->original && !self->flipped_rank;
    *complete = true;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        vs_vec value = vs_load(log_weight + j);
        if (has_copies && vs_any_nan(value))
            value = without_copies(&self->sweep, j, value);
        if (vs_any_nan(value)) {
            vs_bf_lanes lanes = {0};
            VS_TRY(rows_of(self, around, j, &lanes));
            const vs_vec q = vs_load(self->flipped_q + j);
            const vs_vec log_bf = vs_bf_lookup(&self->table, &lanes, q) + 0 * q;
            value = log_bf + (vs_load(around->flip_prior + j) - around->term_costs);
            if (has_copies)
                value = without_copies(&self->sweep, j, value);
            *complete &= !vs_any_nan(value);
        }
        vs_store(log_weight + j, value);
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_gaussian_look)(void *scratch, const vs_neighbourhood *around,
                                       double *log_weight, bool *complete)
{
    vs_gaussian *self = scratch;
    const size_t stride = self->subset ? self->sweep.gram->stride : vs_padded(self->problem->terms);
    VS_TRY(vs_catch_up(self, around->model));
    *complete = false;
    if (!self->swept) {
        for (size_t term = 0; term < stride; term++)
            log_weight[term] = NAN;
        return VS_OK;
    }

    VS_TRY(self->flipped_rank ? locate_terms(self, around, stride)
                              : locate_columns(self, around, stride));
    vs_neighbourhood diluted;
    if (self->diluted_prior) {
        if (!self->flipped_rank)
            dilute_columns(self, around, stride);
        diluted = *around;
        diluted.flip_prior = self->diluted_prior;
        around = &diluted;
    }
    const double *flip_prior = around->flip_prior;
    const double term_costs = around->term_costs;
    const vs_bf_place *places = self->places;
    vs_vec sum = {0};
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec value = vs_bf_evaluate(places++) + (vs_load(flip_prior + j) - term_costs);
        vs_store(log_weight + j, value);
        sum += value;
    }
    *complete = !vs_any_nan(sum);
    return *complete ? VS_OK : look_up_again(self, around, stride, log_weight, complete);
}
