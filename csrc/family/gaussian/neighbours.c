/* Keeps a sweep in step with a sampler's model, and rebuilds it before its rounding errors matter.
 */
#include <math.h>

#include "family/gaussian/scratch.h"

/* The sweep is rebuilt after this many flips for each of its columns. */
enum { FLIPS_PER_COLUMN = 128 };

/* A fresh sweep has errors in proportion to its inflation. They stay when a column that caused it
 * leaves, so flips to and fro can square them. That matters once the square times n passes this. */
static const double LARGE_ERROR = 1e11;

static const double SMALL_PIVOT = 1e-6;

static vs_status prepare(vs_job *job, const vs_problem *problem, const void **shared,
                         vs_neighbour_costs *costs)
{
    vs_gram *gram = VS_NEW(job, vs_gram, 1);
    VS_TRY(vs_job_status(job));
    VS_TRY(vs_gram_start(job, problem, gram));
    *shared = gram;

    const double columns = (double)gram->columns;
    costs->look = 60 + (vs_has_wide_terms(problem) ? 15 : 2) * columns;
    costs->fetch = gram->whole ? 0 : columns * (double)problem->z.rows / 16;
    costs->may_narrow = !vs_has_wide_terms(problem) && !problem->may_overlap;
    return VS_OK;
}

vs_status vs_start_following(vs_gaussian *self)
{
    const size_t stride = vs_padded(self->problem->terms);
    self->flipped_q = VS_NEW(self->job, double, stride);
    self->places = VS_NEW(self->job, double, 2 * stride);
    if (vs_is_diluted(self->problem))
        self->diluted_prior = VS_NEW(self->job, double, stride);
    if (vs_has_wide_terms(self->problem))
        self->flipped_rank = VS_NEW(self->job, size_t, stride);
    return vs_sweep_start(self->gram, &self->sweep);
}

static void forget(void *scratch)
{
    vs_gaussian *self = scratch;
    self->swept = false;
}

static vs_status narrow(void *scratch, const vs_subset *subset)
{
    vs_gaussian *self = scratch;
    self->swept = false;
    self->subset = subset;
    return vs_sweep_narrow(&self->sweep, subset ? subset->terms : NULL, subset ? subset->count : 0);
}

/* What the sweep calls a term. */
static size_t place_of(const vs_gaussian *self, size_t term)
{
    return self->subset ? self->subset->place[term] : term;
}

static vs_status flip(void *scratch, size_t term, bool adds)
{
    vs_gaussian *self = scratch;
    if (!self->swept)
        return VS_OK;
    VS_TRY(vs_sweep_term(&self->sweep, place_of(self, term), adds));
    self->swept = !self->sweep.broken;
    return VS_OK;
}

static bool lacks(void *scratch, size_t term)
{
    vs_gaussian *self = scratch;
    return !self->gram->whole && !self->subset &&
           !vs_gram_recall(&self->sweep.cache, self->problem->first_column[term]);
}

static vs_status fetch(void *scratch, const size_t *terms, size_t count)
{
    vs_gaussian *self = scratch;
    const size_t *first = self->problem->first_column;
    size_t columns[VS_GRAM_BATCH];
    size_t lacking = 0;
    for (size_t i = 0; i < count && lacking < VS_GRAM_BATCH; i++)
        for (size_t j = first[terms[i]]; j < first[terms[i] + 1] && lacking < VS_GRAM_BATCH; j++)
            if (!vs_gram_recall(&self->sweep.cache, j))
                columns[lacking++] = j;
    return vs_gram_fetch(&self->sweep.cache, columns, lacking, self->sweep.count);
}

static vs_status rebuild(vs_gaussian *self, vs_model model)
{
    vs_sweep_clear(&self->sweep);
    for (size_t i = 0; i < model.size; i++) {
        if (lacks(self, model.terms[i]))
            VS_TRY(fetch(self, model.terms + i, model.size - i));
        VS_TRY(vs_sweep_term(&self->sweep, place_of(self, model.terms[i]), true));
        if (i % 16 == 15)
            VS_TRY(vs_poll(self->job));
    }
    self->swept = !self->sweep.broken;
    return VS_OK;
}

static bool is_large(double inflation, const vs_problem *problem)
{
    return inflation * inflation * (double)problem->n > LARGE_ERROR;
}

static bool is_worn(const vs_sweep *sweep, const vs_problem *problem)
{
    if (is_large(sweep->dropped_inflation, problem))
        return true;
    const size_t lifetime = is_large(sweep->inflation, problem) ? 2 : FLIPS_PER_COLUMN;
    return sweep->flips > lifetime * (sweep->count + 1);
}

vs_status vs_catch_up(vs_gaussian *self, vs_model model)
{
    vs_sweep *sweep = &self->sweep;
    if (!self->swept || is_worn(sweep, self->problem))
        VS_TRY(rebuild(self, model));

    /* The sweep takes any column with a small pivot for aliased. It may only be ill-conditioned. */
    if (self->swept && sweep->aliased_count > 0) {
        size_t aliased = 0;
        VS_TRY(vs_count_aliased(&self->aliases, model.terms, model.size, VS_NO_TERM, &aliased));
        self->swept = aliased == sweep->aliased_count;
    }

    const double least_q = 4 * vs_doubtful_q(self->problem, sweep->inflation) * sweep->largest_q;
    if (self->swept && sweep->q < least_q && self->problem->q_floor < least_q)
        vs_sweep_polish(sweep);
    return VS_OK;
}

static vs_status f_statistic(void *scratch, const vs_neighbourhood *around, size_t term, double *f)
{
    vs_gaussian *self = scratch;
    vs_sweep *sweep = &self->sweep;
    VS_TRY(vs_catch_up(self, around->model));
    *f = NAN;
    if (!self->swept)
        return VS_OK;

    const size_t width = vs_term_width(self->problem, term);
    const bool is_present = around->present[term];
    const vs_fit_summary flipped =
        vs_sweep_flipped(sweep, place_of(self, term), is_present, SMALL_PIVOT);
    const double degrees = (double)(self->problem->n - self->problem->k0 - sweep->count);
    if (!is_present && (isnan(flipped.q) || flipped.rank < sweep->count + width))
        *f = -INFINITY;
    else
        *f = fabs(flipped.q - sweep->q) / (double)width / (sweep->q / degrees);
    return VS_OK;
}

static vs_status log_bf_after(void *scratch, vs_model model, vs_model flipped, double *log_bf)
{
    vs_gaussian *self = scratch;
    vs_sweep *sweep = &self->sweep;
    *log_bf = NAN;
    if (self->flipped_rank || self->problem->may_overlap || !(self->gram->whole || self->subset))
        return VS_OK;
    VS_TRY(vs_catch_up(self, model));
    if (!self->swept)
        return VS_OK;

    size_t columns[VS_MOST_FLIPPED];
    size_t leaving = 0;
    size_t first_entering = flipped.size;
    for (size_t i = 0; i < flipped.size; i++) {
        const size_t column = place_of(self, flipped.terms[i]);
        columns[sweep->inside[column] != 0 ? leaving++ : --first_entering] = column;
    }
    const double least_pivot = fmax(SMALL_PIVOT, vs_doubtful_pivot(sweep->inflation));
    const vs_fit_summary fit = vs_sweep_flipped_columns(sweep, columns, flipped.size, least_pivot);
    if (!(fit.q > vs_doubtful_q(self->problem, sweep->inflation) * sweep->largest_q))
        return VS_OK;
    const vs_bf_row *row = vs_bf_table_row(&self->table, fit.rank);
    if (!row)
        return vs_job_status(self->job);
    *log_bf =
        vs_bf_table_at(&self->table, row, fit.q) + self->problem->dilution * fit.log_determinant;
    return VS_OK;
}

vs_neighbours vs_gaussian_neighbours(vs_isa isa)
{
    return (vs_neighbours){.prepare = prepare,
                           .forget = forget,
                           .flip = flip,
                           .look = VS_DISPATCH(isa, vs_gaussian_look),
                           .f_statistic = f_statistic,
                           .log_bf_after = log_bf_after,
                           .narrow = narrow,
                           .lacks = lacks,
                           .fetch = fetch};
}
