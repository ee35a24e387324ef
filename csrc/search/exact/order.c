#include "search/exact/order.h"

#include <math.h>
#include <string.h>

#include "math/householder.h"
#include "model/tree/tree.h"

/* The last levels are nearly all the work, which grows as the square of their terms' widths. So
 * this many terms of one column are kept for them. */
enum { NARROW_TAIL = 7 };

typedef struct {
    const vs_problem *problem;
    vs_matrix residual; /* z, with the chosen columns projected out from row `rank` down */
    size_t rank;
    bool *placed;
    bool *settled;     /* placed, or left out */
    bool *blocks_stub; /* while it is undecided */
    bool *is_wide;
} selection;

/* The fall in Q per column, as if the term's columns were orthogonal. */
static double gain_of(const selection *state, size_t term)
{
    const vs_problem *problem = state->problem;
    const vs_matrix a = state->residual;
    double gain = 0;
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++) {
        const double pivot = vs_square_below(a, state->rank, j + 1);
        if (pivot > problem->min_pivot[j]) {
            const double product =
                vs_dot(vs_at(a, state->rank, j + 1), vs_at(a, state->rank, a.columns - 1),
                       a.rows - state->rank);
            gain += product * product / pivot;
        }
    }
    return gain / (double)vs_term_width(problem, term);
}

/* Column 0 of `residual` is spare: a reflection changes only the columns after its own. */
static vs_status project_out(vs_job *job, selection *state, size_t term)
{
    const vs_problem *problem = state->problem;
    for (size_t j = problem->first_column[term]; j < problem->first_column[term + 1]; j++)
        if (vs_square_below(state->residual, state->rank, j + 1) > problem->min_pivot[j]) {
            memcpy(state->residual.data, vs_at(state->residual, 0, j + 1),
                   state->residual.rows * sizeof(double));
            VS_TRY(vs_reflect(job, state->residual, state->rank++, 0));
        }
    return VS_OK;
}

static bool is_ready(const selection *state, size_t term)
{
    const vs_heredity *heredity = &state->problem->heredity;
    for (size_t i = heredity->first_parent[term]; i < heredity->first_parent[term + 1]; i++)
        if (!state->settled[heredity->parents[i]])
            return false;
    return !state->settled[term];
}

static bool belongs_in_tree(const selection *state, size_t term)
{
    const vs_problem *problem = state->problem;
    if (!vs_parents_allow(&problem->heredity, term, state->placed))
        return false;
    /* The prior by order counts an allowed term even if it cannot enter, so it ties its parents. */
    if (problem->by_order && problem->heredity.order[term] > 0)
        return true;
    return vs_can_enter(problem, term) && vs_term_cost(problem, term) < INFINITY;
}

/* The order with the most childless terms, which the stubs are to hold under the prior by order. */
static size_t commonest_order(const vs_heredity *heredity)
{
    size_t childless[VS_MAX_ORDERS] = {0};
    for (size_t term = 0; term < heredity->terms; term++)
        childless[heredity->order[term]] += !vs_has_children(heredity, term);
    size_t commonest = 0;
    for (size_t order = 1; order < heredity->orders; order++)
        if (childless[order] > childless[commonest])
            commonest = order;
    return commonest;
}

/* Returns how many terms are not flagged. */
static size_t flag_stub_blockers(const vs_problem *problem, bool *blocks_stub)
{
    const vs_heredity *heredity = &problem->heredity;
    const size_t stub_order = problem->by_order ? commonest_order(heredity) : 0;
    size_t others = 0;
    for (size_t term = 0; term < problem->terms; term++) {
        const bool has_other_order = problem->by_order && heredity->order[term] != stub_order;
        blocks_stub[term] =
            vs_has_children(heredity, term) || vs_may_overlap(problem, term) || has_other_order;
        others += !blocks_stub[term];
    }
    return others;
}

/* The best term that is ready and wanted, or VS_NO_TERM. */
static size_t choose(const selection *state, const bool *wanted)
{
    size_t best = VS_NO_TERM;
    double best_gain = -1;
    for (size_t term = 0; term < state->problem->terms; term++) {
        if (!is_ready(state, term) || (wanted && !wanted[term]))
            continue;
        const double gain = gain_of(state, term);
        if (gain > best_gain * VS_CLEAR_WIN + VS_NO_GAIN) {
            best = term;
            best_gain = gain;
        }
    }
    return best;
}

vs_status vs_order_terms(vs_job *job, const vs_problem *problem, size_t tail, size_t *order,
                         size_t *count)
{
    const size_t d = problem->terms;
    const vs_matrix z = problem->z;
    double *copy = vs_alloc(job, z.columns + 1, z.rows * sizeof *copy);
    selection state = {.problem = problem,
                       .residual = vs_packed(copy, z.rows, z.columns + 1),
                       .placed = VS_NEW(job, bool, d),
                       .settled = VS_NEW(job, bool, d),
                       .blocks_stub = VS_NEW(job, bool, d),
                       .is_wide = VS_NEW(job, bool, d)};
    VS_TRY(vs_job_status(job));
    memcpy(copy + z.rows, z.data, z.rows * z.columns * sizeof *copy);
    size_t others = flag_stub_blockers(problem, state.blocks_stub);
    size_t narrow = 0;
    for (size_t term = 0; term < d; term++) {
        state.is_wide[term] = vs_term_width(problem, term) > 1;
        narrow += !state.is_wide[term] && !state.blocks_stub[term];
    }

    *count = 0;
    for (size_t settled = 0; settled < d; settled++) {
        size_t term = others <= tail ? choose(&state, state.blocks_stub) : VS_NO_TERM;
        if (term == VS_NO_TERM && narrow <= NARROW_TAIL)
            term = choose(&state, state.is_wide);
        if (term == VS_NO_TERM)
            term = choose(&state, NULL);
        state.settled[term] = true;
        others -= !state.blocks_stub[term];
        narrow -= !state.is_wide[term] && !state.blocks_stub[term];
        if (belongs_in_tree(&state, term)) {
            state.placed[term] = true;
            order[(*count)++] = term;
            VS_TRY(project_out(job, &state, term));
        }
        VS_TRY(vs_poll(job));
    }
    vs_free(job, copy);
    return VS_OK;
}
