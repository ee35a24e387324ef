#include "search/sample/walker.h"

#include <math.h>

/* The sweep is rebuilt after this many flips for each of its columns. */
enum { FLIPS_PER_COLUMN = 128 };

/* A fresh sweep has errors in proportion to its inflation, but flips to and fro can square that.
 * Where the square times n passes this, the sweep is rebuilt after every flip. */
static const double LARGE_ERROR = 1e11;

static bool is_empty(const vs_problem *problem, size_t term)
{
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
        if (problem->min_pivot[j] < 1)
            return false;
    return true;
}

static double toll_of(const vs_walker *walker, size_t term)
{
    const vs_problem *problem = walker->space->problem;
    if (walker->state.present[term])
        return vs_term_cost(problem, term);
    const bool barred = walker->banned[term] || (problem->g_prior && is_empty(problem, term));
    return barred ? -INFINITY : -vs_term_cost(problem, term);
}

vs_status vs_walker_start(const vs_space *space, vs_walker *walker)
{
    vs_job *job = space->job;
    const size_t stride = space->stride;
    *walker = (vs_walker){.space = space,
                          .banned = VS_NEW(job, bool, stride),
                          .inside = VS_NEW(job, double, stride),
                          .toll = VS_NEW(job, double, stride),
                          .flipped_q = VS_NEW(job, double, stride),
                          .log_weight = VS_NEW(job, double, stride),
                          .chance = VS_NEW(job, double, stride),
                          .rates = VS_NEW(job, double, stride),
                          .places = VS_NEW(job, double, 2 * stride)};
    if (space->has_factors)
        walker->flipped_rank = VS_NEW(job, size_t, stride);
    for (size_t i = 0; i < 3; i++)
        walker->former[i] = VS_NEW(job, double, stride);
    if (!space->gram.whole && space->problem->g_prior)
        walker->clocks = VS_NEW(job, double, stride);
    VS_TRY(vs_state_start(space, &walker->state));
    if (space->has_parents)
        VS_TRY(vs_lineage_start(job, space->problem, walker->state.present, &walker->lineage));
    VS_TRY(vs_scorer_start(space, &walker->scorer));
    VS_TRY(vs_sweep_start(space, &walker->sweep));
    for (size_t term = 0; term < stride; term++)
        walker->toll[term] = term < space->terms ? toll_of(walker, term) : -INFINITY;
    if (!space->has_factors && space->problem->g_prior)
        walker->inside = walker->sweep.inside;
    return VS_OK;
}

void vs_walker_finish(vs_walker *walker)
{
    vs_gram_forget(&walker->sweep.cache);
    for (size_t i = 0; i < walker->sweep.made; i++)
        vs_free(walker->space->job, walker->sweep.rows[i].values);
}

vs_status vs_walker_expect(vs_walker *walker, const size_t *terms, size_t count)
{
    if (!vs_walker_lacks(walker, terms[0]))
        return VS_OK;
    const size_t *first = walker->space->problem->first_column;
    size_t columns[VS_GRAM_BATCH], lacking = 0;
    for (size_t i = 0; i < count && lacking < VS_GRAM_BATCH; i++)
        for (size_t j = first[terms[i]]; j < first[terms[i] + 1] && lacking < VS_GRAM_BATCH; j++)
            if (!vs_gram_recall(&walker->sweep.cache, j))
                columns[lacking++] = j;
    return vs_gram_fetch(&walker->sweep.cache, columns, lacking, walker->state.columns);
}

vs_status vs_walker_flip(vs_walker *walker, size_t term)
{
    if (walker->space->has_parents)
        vs_lineage_before_flip(&walker->lineage, term);
    vs_state_flip(walker->space, &walker->state, term);
    if (walker->space->has_parents)
        vs_lineage_after_flip(&walker->lineage, term);
    if (walker->space->problem->cost || walker->banned[term] || walker->toll[term] != 0)
        walker->toll[term] = toll_of(walker, term);
    if (walker->swept) {
        VS_TRY(vs_sweep_term(&walker->sweep, term, walker->state.present[term]));
        walker->swept = !walker->sweep.broken;
    }
    if (!walker->swept || walker->space->has_factors)
        walker->inside[term] = walker->state.present[term];
    return VS_OK;
}

vs_status vs_walker_place(vs_walker *walker, const size_t *terms, size_t size)
{
    const vs_model *model = &walker->state.model;
    walker->swept = walker->clocks_wound = false;
    while (model->size > 0)
        VS_TRY(vs_walker_flip(walker, model->terms[model->size - 1]));
    for (size_t i = 0; i < size; i++)
        VS_TRY(vs_walker_flip(walker, terms[i]));
    return vs_score_state(&walker->scorer, &walker->state);
}

vs_status vs_walker_change(vs_walker *walker, vs_change change, double log_weight)
{
    /* Drops go first, so that no model on the way is larger than the last. */
    bool *dropped = walker->scorer.flags;
    for (size_t i = 0; i < change.count; i++)
        if (walker->state.present[change.terms[i]]) {
            dropped[change.terms[i]] = true;
            VS_TRY(vs_walker_flip(walker, change.terms[i]));
        }
    for (size_t i = 0; i < change.count; i++) {
        if (!dropped[change.terms[i]])
            VS_TRY(vs_walker_flip(walker, change.terms[i]));
        dropped[change.terms[i]] = false;
    }
    walker->state.model.log_weight = log_weight;
    return VS_OK;
}

void vs_walker_ban(vs_walker *walker, size_t term, bool banned)
{
    walker->banned[term] = banned;
    walker->toll[term] = toll_of(walker, term);
}

static vs_status rebuild(vs_walker *walker)
{
    const vs_model *model = &walker->state.model;
    vs_sweep_clear(&walker->sweep);
    for (size_t i = 0; i < model->size; i++) {
        VS_TRY(vs_walker_expect(walker, model->terms + i, model->size - i));
        VS_TRY(vs_sweep_term(&walker->sweep, model->terms[i], true));
        if (i % 16 == 15)
            VS_TRY(vs_poll(walker->space->job));
    }
    walker->swept = !walker->sweep.broken;
    for (size_t i = 0; i < model->size && !walker->swept; i++)
        walker->inside[model->terms[i]] = 1;
    return VS_OK;
}

/* The sweep takes any column with a small pivot for aliased, though it may only be ill-conditioned.
 */
static vs_status confirm_aliased(vs_walker *walker)
{
    const vs_model *model = &walker->state.model;
    size_t aliased = 0;
    VS_TRY(
        vs_count_aliased(&walker->scorer.aliases, model->terms, model->size, VS_NO_TERM, &aliased));
    walker->swept = aliased == walker->sweep.aliased_count;
    return VS_OK;
}

static void apply_heredity(vs_walker *walker)
{
    vs_lineage_flips(&walker->lineage, walker->toll);
    for (size_t term = 0; term < walker->space->terms; term++)
        if (walker->toll[term] > -INFINITY)
            walker->toll[term] += toll_of(walker, term);
}

vs_status vs_walker_prepare(vs_walker *walker)
{
    const vs_problem *problem = walker->space->problem;
    vs_sweep *sweep = &walker->sweep;
    if (walker->space->has_parents)
        apply_heredity(walker);
    if (!problem->g_prior)
        return VS_OK;
    const bool is_fragile = sweep->inflation * sweep->inflation * (double)problem->n > LARGE_ERROR;
    const size_t allowed = is_fragile ? sweep->count : FLIPS_PER_COLUMN * (sweep->count + 1);
    if (!walker->swept || sweep->flips > allowed)
        VS_TRY(rebuild(walker));
    if (walker->swept && sweep->aliased_count > 0)
        VS_TRY(confirm_aliased(walker));
    const double least_q = 4 * vs_doubtful_q(problem, sweep->inflation) * sweep->largest_q;
    if (sweep->q < least_q && problem->q_floor < least_q && walker->swept)
        vs_sweep_polish(sweep);
    return VS_OK;
}

vs_status vs_walker_score_doubtful(vs_walker *walker, size_t first, size_t count)
{
    size_t terms[VS_MAX_LANES], waiting = 0;
    vs_change changes[VS_MAX_LANES];
    double log_weight[VS_MAX_LANES];
    for (size_t term = first; term < first + count; term++) {
        if (walker->toll[term] == -INFINITY) {
            walker->log_weight[term] = -INFINITY;
        } else if (isnan(walker->log_weight[term])) {
            terms[waiting] = term;
            changes[waiting] = (vs_change){&terms[waiting], 1};
            waiting++;
        }
        if (waiting == VS_MAX_LANES || (waiting > 0 && term + 1 == first + count)) {
            VS_TRY(vs_score_changes(&walker->scorer, &walker->state, waiting, changes, log_weight));
            for (; waiting > 0; waiting--)
                walker->log_weight[terms[waiting - 1]] = log_weight[waiting - 1];
        }
    }
    return VS_OK;
}
