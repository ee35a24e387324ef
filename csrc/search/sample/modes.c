#include "search/sample/modes.h"

#include <math.h>

#include "base/threads.h"
#include "search/sample/climb.h"

/* Modes this far below the best, in log posterior, are forgotten. */
static const double NEGLIGIBLE = 20;

/* Chains cross a valley of this depth by themselves. */
static const double SHALLOW = 5;

/* Nanoseconds that one attempt may spend on its start, and on each search for a pair. */
static const double SCATTER_BUDGET = 1e8;
static const double PAIR_BUDGET = 3e8;

enum { ATTEMPTS = 24, FEW_ATTEMPTS = 8, MOST_BANS = 12, SMALL_START = 48, UNGUIDED_START = 16 };

static double height_of(const vs_space *space, const vs_modes *modes, size_t index)
{
    return vs_log_posterior(space, modes->peaks.models[index], modes->peaks.weights[index]);
}

static vs_status add_mode(const vs_space *space, vs_model model, double log_weight, vs_modes *modes)
{
    vs_model_set *peaks = &modes->peaks;
    const double height = vs_log_posterior(space, model, log_weight);
    const uint64_t key = vs_model_key(space, model);
    size_t place = 0;
    for (size_t i = 0; i < peaks->count; i++) {
        if (vs_model_key(space, peaks->models[i]) == key)
            return VS_OK;
        if (height_of(space, modes, i) >= height)
            place++;
    }
    if (place == VS_MOST_MODES || !(height > -INFINITY))
        return VS_OK;
    VS_TRY(vs_set_add(space->job, peaks, model, log_weight));
    for (size_t i = peaks->count - 1; i > place; i--)
        vs_set_swap(peaks, i, i - 1);
    peaks->count = vs_least(peaks->count, VS_MOST_MODES);
    return VS_OK;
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

static vs_status run_wave(wave *all, size_t attempts, vs_task *start, vs_modes *modes)
{
    const vs_space *space = all->walkers->space;
    VS_TRY(vs_parallel(space->job, attempts, start, all));
    all->first_stream += attempts;
    for (size_t i = 0; i < attempts; i++)
        VS_TRY(add_mode(space, all->results[i], all->log_weights[i], modes));
    return VS_OK;
}

vs_status vs_find_modes(vs_walker *walkers, uint64_t seed, vs_modes *modes)
{
    const vs_space *space = walkers->space;
    wave all = {.walkers = walkers, .seed = seed, .first_stream = VS_FIRST_CLIMB_STREAM};
    const bool is_cheap = space->costs.look + space->costs.fetch < 1e4;
    VS_TRY(run_wave(&all, is_cheap ? ATTEMPTS : FEW_ATTEMPTS, start_afresh, modes));
    vs_model_set *peaks = &modes->peaks;

    /* Bans start again from a mode that is much better than the last. */
    double height = -INFINITY;
    while (peaks->count > 0 && peaks->models[0].size > 0 &&
           height_of(space, modes, 0) > height + SHALLOW) {
        height = height_of(space, modes, 0);
        VS_TRY(vs_model_copy(space->job, peaks->models[0], &all.best));
        all.bans = vs_least(all.best.size, MOST_BANS);
        const size_t attempts = all.bans > 1 ? all.bans + 1 : 1;
        VS_TRY(run_wave(&all, attempts, start_with_bans, modes));
    }
    while (peaks->count > 1 &&
           height_of(space, modes, peaks->count - 1) < height_of(space, modes, 0) - NEGLIGIBLE)
        peaks->count--;
    return VS_OK;
}

/* Lists the terms in which a model differs from the walker's. */
static size_t differences(const vs_walker *walker, vs_model other, size_t *terms)
{
    const vs_state *state = &walker->state;
    bool *shared = walker->scorer.flags;
    size_t count = 0;
    for (size_t i = 0; i < other.size; i++)
        if (state->present[other.terms[i]])
            shared[other.terms[i]] = true;
        else
            terms[count++] = other.terms[i];
    for (size_t i = 0; i < state->model.size; i++) {
        if (!shared[state->model.terms[i]])
            terms[count++] = state->model.terms[i];
        shared[state->model.terms[i]] = false;
    }
    return count;
}

/* Makes the flips, the best first, and stops if that leads too far down. Reorders them. */
static vs_status cross_valley(vs_walker *walker, size_t *terms, size_t count, bool *is_deep)
{
    double level = 0;
    *is_deep = false;
    for (size_t next = 0; next < count && !*is_deep; next++) {
        VS_TRY(vs_walker_look(walker));
        for (size_t i = next + 1; i < count; i++)
            if (vs_walker_gain(walker, terms[i]) > vs_walker_gain(walker, terms[next])) {
                const size_t better = terms[i];
                terms[i] = terms[next];
                terms[next] = better;
            }
        level += vs_walker_gain(walker, terms[next]);
        *is_deep = !(level > -SHALLOW);
        if (!*is_deep)
            VS_TRY(vs_walker_step(walker, terms[next]));
        VS_TRY(vs_poll(walker->space->job));
    }
    return VS_OK;
}

/* Joins a mode to the nearest better one. Where choices are independent, as of one group or another
 * in each of several places, that gives a jump for each choice. */
static vs_status connect(vs_walker *walker, vs_modes *modes, size_t index, size_t *terms)
{
    const vs_space *space = walker->space;
    const vs_model *peaks = modes->peaks.models;
    VS_TRY(vs_walker_place(walker, peaks[index]));
    vs_model nearest = peaks[0];
    for (size_t i = 1; i < index; i++)
        if (differences(walker, peaks[i], terms) < differences(walker, nearest, terms))
            nearest = peaks[i];
    const vs_model flips = {terms, differences(walker, nearest, terms)};
    const uint64_t key = vs_model_key(space, flips);
    for (size_t i = 0; i < modes->jumps.count; i++)
        if (vs_model_key(space, modes->jumps.models[i]) == key)
            return VS_OK;
    bool is_deep = false;
    VS_TRY(cross_valley(walker, terms, flips.size, &is_deep));
    return is_deep ? vs_set_add(space->job, &modes->jumps, flips, 1) : VS_OK;
}

vs_status vs_connect_modes(vs_walker *walker, vs_modes *modes)
{
    const vs_space *space = walker->space;
    size_t *terms = VS_NEW(space->job, size_t, space->terms);
    VS_TRY(vs_job_status(space->job));
    vs_set_clear(&modes->jumps);
    for (size_t i = 1; i < modes->peaks.count; i++)
        VS_TRY(connect(walker, modes, i, terms));
    vs_free(space->job, terms);
    return VS_OK;
}
