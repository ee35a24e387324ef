#include "search/sample/modes.h"

#include <math.h>

#include "base/threads.h"
#include "math/special.h"
#include "model/identities.h"
#include "search/sample/climb.h"
#include "search/sample/costs.h"
#include "search/sample/highest.h"
#include "search/sample/joint.h"
#include "search/sample/swaps.h"

/* Modes this far below the best, in log posterior, are forgotten. */
static const double NEGLIGIBLE = 20;

/* Nanoseconds that one attempt may spend on its start, and on each search for a pair. */
static const double SCATTER_BUDGET = 1e8;
static const double PAIR_BUDGET = 3e8;

/* Nanoseconds for the search by swaps: at least, at most, and in one wave. Only in few rows does
 * sheer persistence find much. */
static const double LEAST_SWAPPING = 1e7;
static const double MOST_SWAPPING = 1e8;
static const double MOST_SWAPPING_IN_FEW_ROWS = 2e9;
static const double WAVE_OF_SWAPPING = 1e8;
static const double SWAPPING_SHARE = 1.0 / 16; /* of the chains' work */
static const double SWAPPING_SHARE_IN_FEW_ROWS = 0.5;
enum { FEW_ROWS = 64, SWAPPING_ATTEMPTS = 4, FEWEST_SWAPS_PER_TERM = 4 };

/* A swap scores all that can join one model. Where such models are few, as under a low limit on
 * size, the search ends once it could have met each this often. */
static const double MEETINGS = 4;

/* A best mode no further than this above the null model may be all chance. */
static const double UNCONVINCING = 15;

enum { MOST_JOINT_STEPS = 64 };
enum { ATTEMPTS = 24, FEW_ATTEMPTS = 8, MOST_BANS = 12, SMALL_START = 48, UNGUIDED_START = 16 };

static vs_status add_mode(const vs_space *space, vs_model model, double log_weight, vs_modes *modes)
{
    return vs_keep_highest(space, model, log_weight, VS_MOST_MODES, &modes->peaks);
}

vs_status vs_add_mode_above(vs_walker *walker, vs_model model, vs_modes *modes)
{
    VS_TRY(vs_walker_place(walker, model));
    VS_TRY(vs_climb(walker));
    return add_mode(walker->space, walker->state.model, walker->state.log_weight, modes);
}

/* Attempts that run side by side. */
typedef struct {
    vs_walker *walkers;
    uint64_t seed;
    uint64_t first_stream;
    vs_model best; /* before they began */
    size_t bans;
    double effort;       /* of each attempt by swaps, in nanoseconds */
    vs_model_set starts; /* where joint moves led */
    vs_model results[ATTEMPTS];
    double log_weights[ATTEMPTS];
} wave;

static vs_status keep_result(wave *all, size_t attempt, const vs_walker *walker)
{
    all->log_weights[attempt] = walker->state.log_weight;
    return vs_model_copy(walker->space->job, walker->state.model, &all->results[attempt]);
}

/* The most terms to start from: all, if the rows and the budget allow. */
static size_t largest_start(const vs_space *space)
{
    const vs_problem *problem = space->problem;
    const size_t half = (problem->n - problem->k0) / 2;
    /* A model that spans the rows can have mass though none of its neighbours has. */
    if (!space->neighbours)
        return space->terms <= 2 * (size_t)UNGUIDED_START ? space->terms
                                                          : vs_least(half, UNGUIDED_START);
    const double columns = (double)vs_response_column(problem);
    if (columns <= SMALL_START ||
        (columns < 1.5 * (double)half && columns * columns * columns / 4 < SCATTER_BUDGET))
        return space->terms;
    const double affordable = SCATTER_BUDGET / 8 / (space->costs.fetch + 1);
    return vs_least(vs_least(half, SMALL_START), (size_t)affordable);
}

static size_t pair_tries(const vs_space *space)
{
    return (size_t)(PAIR_BUDGET / (space->costs.look + space->costs.fetch));
}

/* The first attempt starts from the null model and the second from the largest one. */
static vs_status start_afresh(void *data, size_t attempt, size_t worker)
{
    wave *all = data;
    vs_walker *walker = &all->walkers[worker];
    vs_random random = vs_random_stream(all->seed, all->first_stream + attempt);
    size_t count = attempt == 0 ? 0 : largest_start(walker->space);
    if (attempt > 1 && count > 0)
        count = 1 + vs_random_below(&random, vs_least(count, SMALL_START));
    VS_TRY(vs_walker_place(walker, (vs_model){0}));
    VS_TRY(vs_scatter(walker, &random, count));
    const bool tries_pairs =
        attempt == 0 || (walker->space->terms <= SMALL_START && walker->space->neighbours);
    VS_TRY(vs_climb_by_pairs(walker, tries_pairs ? pair_tries(walker->space) : 0));
    return keep_result(all, attempt, walker);
}

/* Drops the banned terms, and the terms that then lack their parents. */
static vs_status drop_banned(vs_walker *walker)
{
    const vs_state *state = &walker->state;
    for (size_t i = 0; i < state->model.size;) {
        const size_t term = state->model.terms[i++];
        if (walker->banned[term] ||
            !vs_parents_allow(&walker->space->problem->heredity, term, state->present)) {
            VS_TRY(vs_walker_flip(walker, term));
            i = 0;
        }
    }
    return vs_score_state(&walker->scorer, &walker->state);
}

/* Looks for what explains the response when some of the best model's terms cannot: each attempt
 * bans its share of them, and the last bans all. */
static vs_status start_with_bans(void *data, size_t attempt, size_t worker)
{
    wave *all = data;
    vs_walker *walker = &all->walkers[worker];
    const vs_space *space = walker->space;
    vs_random random = vs_random_stream(all->seed, all->first_stream + attempt);
    VS_TRY(vs_walker_place(walker, all->best));
    for (size_t i = 0; i < all->best.size; i++)
        vs_walker_ban(walker, all->best.terms[i], attempt == all->bans || i % all->bans == attempt);
    VS_TRY(drop_banned(walker));
    const size_t count = largest_start(space);
    if (count == space->terms)
        VS_TRY(vs_scatter(walker, &random, count));
    VS_TRY(vs_climb_by_pairs(walker, count == space->terms ? 0 : pair_tries(space) / all->bans));
    for (size_t i = 0; i < all->best.size; i++)
        vs_walker_ban(walker, all->best.terms[i], false);
    VS_TRY(vs_climb(walker));
    return keep_result(all, attempt, walker);
}

static vs_status start_after_joint_move(void *data, size_t attempt, size_t worker)
{
    wave *all = data;
    vs_walker *walker = &all->walkers[worker];
    VS_TRY(vs_walker_place(walker, all->starts.models[attempt]));
    VS_TRY(vs_climb(walker));
    return keep_result(all, attempt, walker);
}

/* Hidden effects are found with room for a fifth to a third of the rows that are left. */
static size_t swapping_size(const vs_space *space, vs_model best, double share)
{
    const size_t largest = space->sizes - 1;
    const size_t rows = space->problem->n - space->problem->k0;
    const double room = rows > best.size ? (double)(rows - best.size) : 0;
    return vs_least(best.size + (size_t)((0.22 + 0.12 * share) * room) + 1, largest);
}

/* Chance makes countless low modes at such sizes, so a result counts only if it rivals the best. */
static vs_status start_by_swaps(void *data, size_t attempt, size_t worker)
{
    wave *all = data;
    vs_walker *walker = &all->walkers[worker];
    vs_random random = vs_random_stream(all->seed, all->first_stream + attempt);
    const size_t size = swapping_size(walker->space, all->best, vs_random_uniform(&random));
    VS_TRY(vs_walker_place(walker, all->best));
    const double best = vs_walker_log_posterior(walker);
    const size_t steps = (size_t)(all->effort / vs_swap_cost(walker->space, size));
    VS_TRY(vs_search_by_swaps(walker, &random, size, steps));
    VS_TRY(vs_climb(walker));
    if (vs_walker_log_posterior(walker) < best - VS_SHALLOW)
        VS_TRY(vs_walker_place(walker, all->best));
    return keep_result(all, attempt, walker);
}

static vs_status run_wave(wave *all, size_t attempts, vs_task *start, vs_modes *modes)
{
    const vs_space *space = all->walkers->space;
    all->first_stream = VS_FIRST_CLIMB_STREAM + modes->attempts;
    modes->attempts += attempts;
    VS_TRY(vs_parallel(space->job, attempts, start, all));
    for (size_t i = 0; i < attempts; i++)
        VS_TRY(add_mode(space, all->results[i], all->log_weights[i], modes));
    return VS_OK;
}

static double best_height(const wave *all, const vs_modes *modes)
{
    return vs_height_at(all->walkers->space, &modes->peaks, 0);
}

static vs_status move_jointly(wave *all, vs_model base, vs_modes *modes)
{
    vs_set_clear(&all->starts);
    VS_TRY(vs_try_joint_moves(all->walkers, &modes->identities, base, &all->starts));
    return run_wave(all, all->starts.count, start_after_joint_move, modes);
}

/* Takes joint moves from the best mode for as long as they lead to a better one. */
static vs_status climb_jointly(wave *all, vs_modes *modes)
{
    double height = -INFINITY;
    for (size_t left = MOST_JOINT_STEPS; left > 0 && best_height(all, modes) > height; left--) {
        height = best_height(all, modes);
        VS_TRY(move_jointly(all, modes->peaks.models[0], modes));
    }
    return VS_OK;
}

static vs_status ban_the_best(wave *all, vs_modes *modes)
{
    VS_TRY(vs_model_copy(all->walkers->space->job, modes->peaks.models[0], &all->best));
    all->bans = vs_least(all->best.size, MOST_BANS);
    return run_wave(all, all->bans > 1 ? all->bans + 1 : all->bans, start_with_bans, modes);
}

static double exhaustive_swapping(const vs_space *space, vs_model best)
{
    const size_t size = swapping_size(space, best, 1);
    const double log_models = vs_log_choose((double)space->terms, fmax((double)size - 1, 0));
    return LEAST_SWAPPING + MEETINGS * exp(log_models) * vs_swap_cost(space, size);
}

/* The longest search waits for the chains to end, so that it cannot take all their time. */
static double swapping_budget(const wave *all, const vs_modes *modes, vs_chain_work work)
{
    const vs_space *space = all->walkers->space;
    if (largest_start(space) == space->terms || modes->peaks.count == 0)
        return 0;
    const double exhaustive = exhaustive_swapping(space, modes->peaks.models[0]);
    const bool has_few_rows = space->problem->n <= FEW_ROWS;
    const double most = fmin(has_few_rows ? MOST_SWAPPING_IN_FEW_ROWS : MOST_SWAPPING, exhaustive);
    const bool is_unconvincing = best_height(all, modes) < space->log_prior[0] + UNCONVINCING;
    if (has_few_rows && is_unconvincing && work.is_over)
        return most;
    const double share = has_few_rows ? SWAPPING_SHARE_IN_FEW_ROWS : SWAPPING_SHARE;
    return fmin(LEAST_SWAPPING + share * work.nanoseconds, most);
}

vs_status vs_search_crowded(vs_walker *walkers, uint64_t seed, vs_chain_work work, vs_modes *modes)
{
    const vs_space *space = walkers->space;
    wave all = {.walkers = walkers, .seed = seed};
    while (vs_now() < space->deadline) {
        const double left = swapping_budget(&all, modes, work) - modes->swapping;
        if (left < LEAST_SWAPPING)
            break;
        const size_t size = swapping_size(space, modes->peaks.models[0], 1);
        all.effort = fmin(left, WAVE_OF_SWAPPING) / SWAPPING_ATTEMPTS;
        if (all.effort < FEWEST_SWAPS_PER_TERM * (double)size * vs_swap_cost(space, size))
            break;
        VS_TRY(vs_model_copy(space->job, modes->peaks.models[0], &all.best));
        VS_TRY(run_wave(&all, SWAPPING_ATTEMPTS, start_by_swaps, modes));
        modes->swapping += all.effort * SWAPPING_ATTEMPTS;
    }
    return VS_OK;
}

/* Many small effects can be too weak to survive elimination one by one, and yet matter together. */
static vs_status climb_from_full_model(vs_walker *walker, vs_modes *modes)
{
    const vs_space *space = walker->space;
    if (largest_start(space) < space->terms)
        return VS_OK;
    vs_model full = {.terms = VS_NEW(space->job, size_t, space->terms)};
    VS_TRY(vs_job_status(space->job));
    for (size_t term = 0; term < space->terms; term++)
        if (space->can_enter[term])
            full.terms[full.size++] = term;
    if (full.size < space->sizes) {
        VS_TRY(vs_walker_place(walker, full));
        if (vs_walker_log_posterior(walker) > vs_height_at(space, &modes->peaks, 0) - NEGLIGIBLE)
            VS_TRY(vs_add_mode_above(walker, full, modes));
    }
    vs_free(space->job, full.terms);
    return VS_OK;
}

vs_status vs_search_around_best(vs_walker *walkers, uint64_t seed, vs_modes *modes)
{
    wave all = {.walkers = walkers, .seed = seed};
    while (best_height(&all, modes) > modes->searched_height + VS_SHALLOW) {
        VS_TRY(climb_jointly(&all, modes));
        modes->searched_height = best_height(&all, modes);
        VS_TRY(ban_the_best(&all, modes));
    }
    vs_model_set *peaks = &modes->peaks;
    const double least = best_height(&all, modes) - NEGLIGIBLE;
    while (peaks->count > 1 && vs_height_at(walkers->space, peaks, peaks->count - 1) < least)
        peaks->count--;
    return VS_OK;
}

vs_status vs_find_modes(vs_walker *walkers, uint64_t seed, vs_modes *modes)
{
    const vs_space *space = walkers->space;
    wave all = {.walkers = walkers, .seed = seed};
    modes->searched_height = -INFINITY;
    const bool is_cheap = space->costs.look + space->costs.fetch < 1e4;
    VS_TRY(run_wave(&all, is_cheap ? ATTEMPTS : FEW_ATTEMPTS, start_afresh, modes));
    if (vs_now() < space->deadline)
        VS_TRY(vs_find_identities(space->job, space->problem, &modes->identities));
    VS_TRY(move_jointly(&all, (vs_model){0}, modes));
    VS_TRY(climb_from_full_model(walkers, modes));
    VS_TRY(vs_search_around_best(walkers, seed, modes));
    VS_TRY(vs_search_crowded(walkers, seed, (vs_chain_work){0}, modes));
    return vs_search_around_best(walkers, seed, modes);
}
