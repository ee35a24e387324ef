#include "search/sample/scorer.h"

#include <math.h>

#include "model/dilution.h"

/* Without neighbours, every weight comes from here. A score then costs a hundred look-ups, even in
 * a table that outgrows the fastest caches. */
enum { FEW_MEMOS = 1 << 12, MANY_MEMOS = 1 << 17 };

vs_status vs_scorer_start(const vs_space *space, vs_scorer *scorer)
{
    vs_job *job = space->job;
    const size_t memos = space->neighbours || space->terms < 12 ? FEW_MEMOS : MANY_MEMOS;
    *scorer = (vs_scorer){.space = space,
                          .fit = {.job = job, .problem = space->problem},
                          .memos = VS_NEW(job, vs_memo, memos),
                          .memo_mask = memos - 1,
                          .unsorted = VS_NEW(job, size_t, space->terms),
                          .flags = VS_NEW(job, bool, space->terms)};
    for (size_t i = 0; i < VS_MAX_LANES; i++)
        scorer->batch[i].terms = VS_NEW(job, size_t, space->sizes);
    VS_TRY(vs_job_status(job));
    return space->problem->family->start(job, space->problem, space->shared, &scorer->scratch);
}

/* The changed model, with its terms in no order. */
static vs_model apply(vs_scorer *scorer, const vs_state *state, vs_change change)
{
    vs_model changed = {.terms = scorer->unsorted};
    for (size_t i = 0; i < change.count; i++) {
        scorer->flags[change.terms[i]] = true;
        if (!state->present[change.terms[i]])
            changed.terms[changed.size++] = change.terms[i];
    }
    for (size_t i = 0; i < state->model.size; i++)
        if (!scorer->flags[state->model.terms[i]])
            changed.terms[changed.size++] = state->model.terms[i];
    for (size_t i = 0; i < change.count; i++)
        scorer->flags[change.terms[i]] = false;
    return changed;
}

/* Leaves the changed model in `model` and returns its cost, or infinity if it plainly has no mass.
 */
static double prepare(vs_scorer *scorer, const vs_state *state, vs_change change, vs_model *model)
{
    const vs_problem *problem = scorer->space->problem;
    const vs_model changed = apply(scorer, state, change);
    if (changed.size > problem->max_terms)
        return INFINITY;
    if (!problem->may_overlap && vs_model_width(problem, changed) > problem->max_columns)
        return INFINITY;
    model->size = changed.size;
    vs_sort_terms(changed.terms, changed.size, model->terms);
    return vs_model_cost(problem, model->terms, model->size, scorer->flags);
}

static uint64_t key_after(const vs_space *space, const vs_state *state, vs_change change)
{
    uint64_t key = state->key;
    for (size_t i = 0; i < change.count; i++)
        key ^= space->keys[change.terms[i]];
    return key;
}

/* That of QR. Without neighbours every model is scored, which the cost of a look allows for. */
static double refit_cost(const vs_space *space, vs_model model)
{
    const double columns = (double)vs_model_width(space->problem, model);
    return space->neighbours ? (double)space->problem->z.rows * columns * columns / 8 : 0;
}

static vs_status dilute(vs_scorer *scorer, vs_model model, double *log_weight)
{
    const vs_problem *problem = scorer->space->problem;
    if (!vs_is_diluted(problem) || *log_weight == -INFINITY)
        return VS_OK;
    double log_determinant = 0;
    if (problem->family->log_determinant) {
        VS_TRY(problem->family->log_determinant(scorer->scratch, model, &log_determinant));
    } else {
        VS_TRY(vs_fit_model(&scorer->fit, model.terms, model.size));
        log_determinant = vs_log_determinant(&scorer->fit);
    }
    *log_weight += problem->dilution * log_determinant;
    return VS_OK;
}

vs_status vs_score_changes(vs_scorer *scorer, const vs_state *state, size_t count,
                           const vs_change *changes, double *log_weight)
{
    uint64_t keys[VS_MAX_LANES];
    size_t place_of[VS_MAX_LANES];
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        keys[i] = key_after(scorer->space, state, changes[i]);
        const vs_memo memo = scorer->memos[keys[i] & scorer->memo_mask];
        if (memo.key == keys[i]) {
            log_weight[i] = memo.log_weight;
            continue;
        }
        log_weight[i] = -prepare(scorer, state, changes[i], &scorer->batch[waiting]);
        if (log_weight[i] > -INFINITY)
            place_of[waiting++] = i;
    }

    double log_bf[VS_MAX_LANES];
    if (waiting > 0)
        VS_TRY(scorer->space->problem->family->log_bf(scorer->scratch, scorer->batch, waiting,
                                                      log_bf));
    for (size_t i = 0; i < waiting; i++) {
        log_weight[place_of[i]] += log_bf[i];
        scorer->refitting += refit_cost(scorer->space, scorer->batch[i]);
        VS_TRY(dilute(scorer, scorer->batch[i], &log_weight[place_of[i]]));
    }
    for (size_t i = 0; i < count; i++)
        scorer->memos[keys[i] & scorer->memo_mask] = (vs_memo){keys[i], log_weight[i]};
    return VS_OK;
}

vs_status vs_score_state(vs_scorer *scorer, vs_state *state)
{
    return vs_score_changes(scorer, state, 1, &(vs_change){NULL, 0}, &state->log_weight);
}
