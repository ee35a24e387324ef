/* The weights of all of a model's neighbours, from its sweep. */
#include "prior/bf_lookup.h"
#include "search/sample/walker.h"

/* Below these, the sweep's rounding errors could matter. */
typedef struct {
    double pivot, q;
} doubts;

static doubts doubts_of(const vs_walker *walker)
{
    const vs_problem *problem = walker->space->problem;
    const double q = vs_doubtful_q(problem, walker->sweep.inflation) * walker->sweep.largest_q;
    return (doubts){1e-10 * walker->sweep.inflation, q > problem->q_floor ? q : -INFINITY};
}

static bool may_flip(const vs_walker *walker, size_t term)
{
    const vs_space *space = walker->space;
    const vs_state *state = &walker->state;
    if (walker->toll[term] == -INFINITY)
        return false;
    if (state->present[term])
        return true;
    const size_t least_gain =
        vs_may_overlap(space->problem, term) ? 1 : vs_term_width(space->problem, term);
    return state->model.size + 1 < space->sizes &&
           walker->sweep.count + least_gain <= space->problem->max_columns;
}

/* The rank that a flip would leave; past the limit if it is no flip to make. */
static size_t rank_after(const vs_walker *walker, size_t term)
{
    if (walker->space->has_factors)
        return walker->flipped_rank[term];
    if (!may_flip(walker, term))
        return SIZE_MAX;
    return walker->state.present[term] ? walker->sweep.count - 1 : walker->sweep.count + 1;
}

static vs_status rows_of(vs_walker *walker, size_t first, vs_bf_lanes *lanes)
{
    for (int lane = 0; lane < VS_LANES; lane++) {
        const size_t k = rank_after(walker, first + (size_t)lane);
        const vs_bf_row *row = vs_bf_table_row(&walker->scorer.table, k);
        if (!row)
            return vs_job_status(walker->space->job);
        vs_set_bf_lane(lanes, lane, row);
    }
    return VS_OK;
}

/* A doubtful Q makes its look-up NaN. */
VS_INLINE vs_bf_place locate(const vs_bf_table *table, const vs_bf_lanes *lanes, vs_vec q)
{
    vs_bf_place place = vs_bf_locate(table, lanes, q);
    place.offset += 0 * q;
    return place;
}

static const vs_fit_summary NO_MASS = {.q = 1, .rank = SIZE_MAX};

/* Cross products cannot tell an aliased column from a nearly collinear one, so QR has the last word
 * on how many there are. */
static vs_status confirm_overlap(vs_walker *walker, size_t term, vs_fit_summary *fit)
{
    const vs_state *state = &walker->state;
    const size_t width = vs_term_width(walker->space->problem, term);
    const size_t columns = state->present[term] ? state->columns - width : state->columns + width;
    const size_t claimed = columns - fit->rank;
    const size_t known = state->present[term] ? 0 : walker->sweep.aliased_count;
    if (claimed == known || fit->rank > walker->space->problem->max_columns)
        return VS_OK;

    size_t aliased = 0;
    VS_TRY(vs_count_aliased(&walker->scorer.aliases, state->model.terms, state->model.size, term,
                            &aliased));
    if (aliased == VS_REDUNDANT)
        *fit = NO_MASS;
    else if (aliased != claimed)
        fit->q = NAN;
    return VS_OK;
}

static vs_status locate_terms(vs_walker *walker)
{
    const doubts doubt = doubts_of(walker);
    vs_bf_place *places = walker->places;
    for (size_t term = 0; term < walker->space->stride; term++) {
        vs_fit_summary fit = NO_MASS;
        if (may_flip(walker, term)) {
            fit = vs_sweep_flipped(&walker->sweep, term, walker->state.present[term], doubt.pivot);
            if (vs_may_overlap(walker->space->problem, term))
                VS_TRY(confirm_overlap(walker, term, &fit));
        }
        walker->flipped_q[term] = fit.q > doubt.q ? fit.q : NAN;
        walker->flipped_rank[term] = fit.rank;
    }
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        vs_bf_lanes lanes = {0};
        VS_TRY(rows_of(walker, j, &lanes));
        *places++ = locate(&walker->scorer.table, &lanes, vs_load(walker->flipped_q + j));
    }
    return VS_OK;
}

/* The same when every term is one column. */
static vs_status locate_columns(vs_walker *walker)
{
    const vs_space *space = walker->space;
    const size_t k = walker->state.columns, stride = space->stride;
    const bool full = k + 1 >= space->sizes;
    const vs_bf_row *fewer = vs_bf_table_row(&walker->scorer.table, k - (k > 0));
    const vs_bf_row *more = vs_bf_table_row(&walker->scorer.table, full ? SIZE_MAX : k + 1);
    if (!fewer || !more)
        return vs_job_status(space->job);
    const vs_bf_table table = walker->scorer.table;
    const doubts doubt = doubts_of(walker);
    const double *diagonal = walker->sweep.diagonal, *cross = walker->sweep.cross;
    const double *inside = walker->inside, *toll = walker->toll, *floor = space->pivot_floor;
    const vs_vec tops[] = {vs_splat(fewer->top), vs_splat(more->top)},
                 q = vs_splat(walker->sweep.q);
    const vs_bits origins[] = {fewer->origin + (vs_bits){0}, more->origin + (vs_bits){0}};
    const vs_vec may_add = vs_splat(full ? 0 : 1);
    double *flipped_q = walker->flipped_q;
    vs_bf_place *places = walker->places;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec pivot = vs_load(diagonal + j), product = vs_load(cross + j);
        const vs_vec in = vs_load(inside + j),
                     least = vs_max(vs_load(floor + j), vs_splat(doubt.pivot));
        vs_vec flipped = q - product * product / pivot;
        flipped = vs_select(flipped > doubt.q, flipped, vs_splat(NAN));
        flipped = vs_select(pivot * (1 - 2 * in) > least, flipped, vs_splat(NAN));
        flipped = vs_select(vs_load(toll + j) > -INFINITY, flipped, q);
        flipped = vs_select(in + may_add > 0, flipped, q);
        vs_store(flipped_q + j, flipped);
        vs_bf_lanes lanes;
        lanes.top = vs_select(in > 0, tops[0], tops[1]);
        lanes.origin = (vs_bits)vs_select(in > 0, (vs_vec)origins[0], (vs_vec)origins[1]);
        *places++ = locate(&table, &lanes, flipped);
    }
    return VS_OK;
}

/* Builds the missing pieces of the table, and scores by other means where Q is in doubt. */
static vs_status mend(vs_walker *walker, double cost)
{
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        if (!vs_any_nan(vs_load(walker->log_weight + j)))
            continue;
        vs_bf_lanes lanes = {0};
        VS_TRY(rows_of(walker, j, &lanes));
        const vs_vec q = vs_load(walker->flipped_q + j);
        const vs_vec log_bf = vs_bf_lookup(&walker->scorer.table, &lanes, q) + 0 * q;
        vs_store(walker->log_weight + j, log_bf + (vs_load(walker->toll + j) - cost));
        VS_TRY(vs_walker_score_doubtful(walker, j, VS_LANES));
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_walker_look)(vs_walker *walker)
{
    const vs_space *space = walker->space;
    const size_t stride = space->stride;
    double *log_weight = walker->log_weight;
    VS_TRY(vs_walker_prepare(walker));
    walker->scored += (double)space->terms;
    if (!walker->swept) {
        for (size_t term = 0; term < stride; term++)
            log_weight[term] = NAN;
        return vs_walker_score_doubtful(walker, 0, stride);
    }
    VS_TRY(space->has_factors ? locate_terms(walker) : locate_columns(walker));
    const vs_model *model = &walker->state.model;
    const double cost = vs_sum_of_term_costs(space->problem, model->terms, model->size);
    const double *toll = walker->toll;
    const vs_bf_place *places = walker->places;
    vs_vec sum = {0};
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec value = vs_bf_evaluate(places++) + (vs_load(toll + j) - cost);
        vs_store(log_weight + j, value);
        sum += value;
    }
    return vs_any_nan(sum) ? mend(walker, cost) : VS_OK;
}

vs_status VS_PER_ISA(vs_walker_draw_entrant)(vs_walker *walker, vs_random *random, size_t *term,
                                             double *log_total)
{
    VS_TRY(VS_PER_ISA(vs_walker_look)(walker));
    const size_t stride = walker->space->stride;
    double *weights = walker->rates;
    vs_vec largest = vs_splat(-INFINITY), sum = {0};
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec log_weight = vs_select(vs_load(walker->inside + j) > 0, vs_splat(-INFINITY),
                                            vs_load(walker->log_weight + j));
        vs_store(weights + j, log_weight);
        largest = vs_max(log_weight, largest);
    }
    const double shift = vs_largest(largest);
    for (size_t j = 0; j < stride; j += VS_LANES) {
        vs_store(weights + j, vs_exp(vs_load(weights + j) - shift));
        sum += vs_load(weights + j);
    }
    *log_total = shift + log(vs_sum(sum));
    double point = vs_random_uniform(random) * vs_sum(sum);
    for (size_t j = 0; j < stride; j++) {
        if (!(point > 0))
            break;
        *term = weights[j] > 0 ? j : *term;
        point -= weights[j];
    }
    return VS_OK;
}
