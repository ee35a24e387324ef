#include "search/sample/scorer.h"

#include <math.h>

#include "math/cholesky.h"
#include "model/best.h"

/* An FBF score costs a hundred look-ups, even in a table that outgrows the fastest caches. */
enum { MEMOS = 1 << 12, FBF_MEMOS = 1 << 17 };
static const double SMALL_PIVOT = 1e-6;

vs_status vs_scorer_start(const vs_space *space, vs_scorer *scorer)
{
    vs_job *job = space->job;
    const vs_problem *problem = space->problem;
    const size_t memos = problem->g_prior || space->terms < 12 ? MEMOS : FBF_MEMOS;
    *scorer = (vs_scorer){.space = space,
                          .fbf = {.job = job, .data = vs_fbf_data_of(problem)},
                          .fit = {.job = job, .problem = problem},
                          .aliases = {.fit = {.job = job, .problem = problem}},
                          .memos = VS_NEW(job, vs_memo, memos),
                          .memo_mask = memos - 1,
                          .terms = VS_NEW(job, size_t, space->terms),
                          .sorted = VS_NEW(job, size_t, space->terms),
                          .flags = VS_NEW(job, bool, space->terms)};
    if (problem->g_prior)
        return vs_bf_table_start(job, problem->g_prior, 0, space->least_q, &scorer->table);
    return vs_job_status(job);
}

static vs_status make_room(vs_scorer *scorer, size_t columns)
{
    if (columns < scorer->room)
        return VS_OK;
    vs_job *job = scorer->space->job;
    const size_t room = scorer->room = columns + columns / 2 + 16;
    vs_free(job, scorer->columns);
    vs_free(job, scorer->triangle);
    scorer->columns = VS_NEW(job, size_t, VS_MAX_LANES * room);
    scorer->triangle = VS_NEW(job, double, (room + 2) * (room + 1) / 2 + room);
    return vs_job_status(job);
}

/* Leaves the changed model in scorer->sorted, and returns its size. */
static size_t apply(vs_scorer *scorer, const vs_state *state, vs_change change)
{
    size_t size = 0;
    for (size_t i = 0; i < change.count; i++) {
        scorer->flags[change.terms[i]] = true;
        if (!state->present[change.terms[i]])
            scorer->terms[size++] = change.terms[i];
    }
    for (size_t i = 0; i < state->model.size; i++)
        if (!scorer->flags[state->model.terms[i]])
            scorer->terms[size++] = state->model.terms[i];
    for (size_t i = 0; i < change.count; i++)
        scorer->flags[change.terms[i]] = false;
    vs_sort_terms(scorer->terms, size, scorer->sorted);
    return size;
}

static size_t list_columns(const vs_scorer *scorer, size_t size, size_t *columns)
{
    const size_t *first = scorer->space->problem->first_column;
    size_t count = 0;
    for (size_t i = 0; i < size; i++)
        for (size_t j = first[scorer->sorted[i]]; j < first[scorer->sorted[i] + 1]; j++)
            columns[count++] = j;
    return count;
}

/* Q and the rank by Cholesky's method, passing over columns with small pivots. Q is NaN if it
 * cannot be trusted. The response comes last, as column k. */
static vs_fit_summary fit_cross_products(const vs_scorer *scorer, const size_t *columns, size_t k)
{
    const vs_space *space = scorer->space;
    double *products = scorer->triangle;
    double *triangle = products + k + 1;
    double least_pivot = 1;
    size_t rank = 0;
    for (size_t a = 0; a < k; a++) {
        for (size_t b = 0; b < a; b++)
            products[b] = vs_gram_product(&space->gram, columns[a], columns[b]);
        const double pivot = vs_cholesky_row(triangle, a, products, 1);
        const bool is_independent = pivot > SMALL_PIVOT && pivot > space->pivot_floor[columns[a]];
        if (!is_independent && !space->problem->may_overlap)
            return (vs_fit_summary){.q = NAN};
        vs_cholesky_close_row(triangle, a, is_independent ? 1 / pivot : 0);
        rank += is_independent;
        if (is_independent && pivot < least_pivot)
            least_pivot = pivot;
    }
    for (size_t b = 0; b < k; b++)
        products[b] = space->gram.response[columns[b]];
    const double q = vs_cholesky_row(triangle, k, products, 1);
    return (vs_fit_summary){q > vs_doubtful_q(space->problem, 1 / least_pivot) ? q : NAN, rank};
}

static vs_status log_bf_from_q(vs_scorer *scorer, size_t size, const size_t *columns, size_t k,
                               double *log_bf)
{
    *log_bf = -INFINITY;
    vs_fit_summary fit = fit_cross_products(scorer, columns, k);
    if (!isnan(fit.q) && fit.rank > scorer->space->problem->max_columns)
        return VS_OK;
    if (!isnan(fit.q) && fit.rank < k) {
        size_t aliased = 0;
        VS_TRY(vs_count_aliased(&scorer->aliases, scorer->sorted, size, VS_NO_TERM, &aliased));
        if (aliased == VS_REDUNDANT)
            return VS_OK;
        if (aliased != k - fit.rank)
            fit.q = NAN;
    }
    if (isnan(fit.q)) {
        VS_TRY(vs_fit_model(&scorer->fit, scorer->sorted, size));
        if (scorer->fit.singular)
            return VS_OK;
        fit = (vs_fit_summary){scorer->fit.q, scorer->fit.rank};
    }
    const vs_bf_row *row = vs_bf_table_row(&scorer->table, fit.rank);
    if (row)
        *log_bf = vs_bf_table_at(&scorer->table, row, fit.q);
    return vs_poll(scorer->space->job);
}

/* Models that wait to be scored under FBF, side by side. */
typedef struct {
    size_t count, k[VS_MAX_LANES];
    const size_t *columns[VS_MAX_LANES];
    double *log_weight[VS_MAX_LANES];
} fbf_batch;

static vs_status score_change(vs_scorer *scorer, const vs_state *state, vs_change change,
                              fbf_batch *batch, double *log_weight)
{
    const vs_space *space = scorer->space;
    const vs_problem *problem = space->problem;
    const size_t size = apply(scorer, state, change);
    size_t *columns = scorer->columns + batch->count * scorer->room;
    const size_t k = list_columns(scorer, size, columns);
    *log_weight = -INFINITY;
    if (size >= space->sizes || (k > problem->max_columns && !problem->may_overlap))
        return VS_OK;
    const double cost = vs_model_cost(problem, scorer->sorted, size, scorer->flags);
    if (cost == INFINITY)
        return VS_OK;
    double log_bf = 0;
    if (k > 0 && problem->g_prior) {
        VS_TRY(log_bf_from_q(scorer, size, columns, k, &log_bf));
    } else if (k > 0) {
        batch->k[batch->count] = k;
        batch->columns[batch->count] = columns;
        batch->log_weight[batch->count++] = log_weight;
    }
    *log_weight = log_bf - cost;
    return VS_OK;
}

vs_status vs_score_changes(vs_scorer *scorer, const vs_state *state, size_t count,
                           const vs_change *changes, double *log_weight)
{
    const vs_space *space = scorer->space;
    uint64_t keys[VS_MAX_LANES];
    for (size_t i = 0; i < count; i++) {
        size_t columns = state->columns;
        keys[i] = state->model.key;
        for (size_t j = 0; j < changes[i].count; j++) {
            keys[i] ^= space->keys[changes[i].terms[j]];
            columns += vs_term_width(space->problem, changes[i].terms[j]);
        }
        VS_TRY(make_room(scorer, columns));
    }
    fbf_batch batch;
    batch.count = 0;
    for (size_t i = 0; i < count; i++) {
        const vs_memo memo = scorer->memos[keys[i] & scorer->memo_mask];
        if (memo.key == keys[i])
            log_weight[i] = memo.log_weight;
        else
            VS_TRY(score_change(scorer, state, changes[i], &batch, &log_weight[i]));
    }
    if (batch.count > 0) {
        double log_bf[VS_MAX_LANES];
        VS_TRY(vs_fbf_score(&scorer->fbf, batch.count, batch.columns, batch.k, log_bf));
        for (size_t i = 0; i < batch.count; i++)
            *batch.log_weight[i] += log_bf[i];
        VS_TRY(vs_poll(space->job));
    }
    for (size_t i = 0; i < count; i++)
        scorer->memos[keys[i] & scorer->memo_mask] = (vs_memo){keys[i], log_weight[i]};
    return VS_OK;
}

vs_status vs_score_state(vs_scorer *scorer, vs_state *state)
{
    return vs_score_changes(scorer, state, 1, &(vs_change){NULL, 0}, &state->model.log_weight);
}
