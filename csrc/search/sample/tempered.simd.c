/* Weighted tempered Gibbs sampling (Zanella and Roberts, 2019), as a process in continuous time. A
 * term leaves the model at its exit rate, which ignores the data, and enters at that rate times
 * its conditional odds. Every move flips a term, and a visit's weight is its expected length. */
#include "search/sample/conditional.h"

/* Comparing with this many sums at once is quicker than halving them. */
enum { FEW_VECTORS = 8 };

/* Fills the chances and the running sums of the rates, which are scaled by e^-shift. Returns each
 * lane's largest odds of entering, as a logarithm. */
VS_INLINE vs_vec find_rates(vs_walker *walker, double shift)
{
    const vs_odds_offsets offsets = vs_odds_offsets_of(walker);
    const vs_vec cap = vs_splat(VS_LARGEST_LOG_ODDS);
    const vs_vec zero = {0};
    const vs_vec leaving = vs_splat(shift == 0 ? 1 : exp(-shift));
    const double *log_weights = walker->log_weight;
    const double *insides = walker->scan->inside;
    const double *exit_rate = walker->scan->exit_rate;
    const double *log_boost = walker->scan->log_boost;
    double *chance = walker->chance;
    double *rates = walker->rates;
    const size_t stride = walker->scan->stride;
    vs_vec sum = zero;
    vs_vec largest = zero;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_mask inside = vs_load(insides + j) > 0;
        const vs_vec log_odds =
            vs_log_odds(offsets, inside, vs_load(log_weights + j)) + vs_load(log_boost + j);
        const vs_vec odds = vs_exp(vs_min(log_odds - shift, cap));
        if (shift == 0)
            vs_store(chance + j, odds / (1 + odds));
        const vs_vec exit = vs_select(log_odds < INFINITY, leaving, zero);
        sum += vs_load(exit_rate + j) * vs_select(inside, exit, odds);
        vs_store(rates + j, sum);
        largest = vs_max(vs_select(inside, zero, log_odds), largest);
    }
    return largest;
}

/* The rates of a model's flips, summed over lanes. */
typedef struct {
    double before[VS_LANES + 1]; /* each lane; the last is the total */
    bool is_fleeting;            /* a flip is so likely that the visit weighs nothing */
} rate_totals;

VS_INLINE vs_status total_rates(vs_walker *walker, const vs_shared *shared, rate_totals *current)
{
    __builtin_prefetch(vs_first_place(&shared->known.set, walker->state.key));
    VS_TRY(vs_walker_look(walker));
    const vs_vec largest = find_rates(walker, 0);
    current->is_fleeting = vs_any(largest > VS_LARGEST_LOG_ODDS);
    if (current->is_fleeting)
        find_rates(walker, vs_largest(largest));
    const double *lane_sums = walker->rates + walker->scan->stride - VS_LANES;
    double sum = 0;
    current->before[0] = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        sum += lane_sums[lane];
        current->before[lane + 1] = sum;
    }
    return VS_OK;
}

/* The place at which the rates, taken lane by lane, add up to more than `point`, if any. Branches
 * here would be mispredicted half the time. */
VS_INLINE size_t choose(const vs_walker *walker, const rate_totals *current, double point)
{
    if (!(point < current->before[VS_LANES]))
        return VS_NO_TERM;
    const size_t lane = vs_count_true(vs_load(current->before) <= point) - 1;
    size_t vectors = walker->scan->stride / VS_LANES;
    const double *sums = walker->rates + lane;
    const double last = sums[(vectors - 1) * VS_LANES] * (1 - 0x1p-52);
    point -= current->before[lane];
    point = point < last ? point : last;
    size_t first = 0;
    while (vectors > FEW_VECTORS) {
        const size_t half = vectors / 2;
        const bool is_past_half = sums[(first + half - 1) * VS_LANES] <= point;
        first += half & -(size_t)is_past_half;
        vectors -= half;
    }
    size_t passed = first;
    for (size_t i = first; i + 1 < first + vectors; i++)
        passed += sums[i * VS_LANES] <= point;
    return passed * VS_LANES + lane;
}

/* A chain on the move. About half of all moves undo the one before, so the last model's rates are
 * kept. */
typedef struct {
    vs_chain *chain;
    vs_walker *walker;
    rate_totals totals[2];
    size_t present;    /* which of those is the present model's */
    size_t last_place; /* that led from the other model to this one, or VS_NO_TERM */
} mover;

static vs_status look_afresh(mover *self)
{
    self->last_place = VS_NO_TERM;
    return total_rates(self->walker, self->chain->shared, &self->totals[self->present]);
}

static vs_status start_moving(mover *self)
{
    const double *exit_rate = self->chain->shared->tuning.exit_rate;
    vs_scan *scan = self->walker->scan;
    for (size_t place = 0; place < scan->subset.count; place++)
        scan->exit_rate[place] = exit_rate[scan->subset.terms[place]];
    return look_afresh(self);
}

/* Records the stay in the present model, and flips a term unless an event of `other_rate` comes
 * first. */
static vs_status move(mover *self, double other_rate, bool *flipped)
{
    vs_chain *chain = self->chain;
    vs_walker *walker = self->walker;
    const rate_totals *current = &self->totals[self->present];
    if (current->is_fleeting)
        other_rate = 0;
    const double total = current->before[VS_LANES] + other_rate;
    size_t place = VS_NO_TERM;
    if (walker->clocks && !vs_walker_is_narrowed(walker))
        VS_TRY(VS_PER_ISA(vs_race_clocks)(walker, &chain->random, other_rate, &place));
    else
        place = choose(walker, current, vs_random_uniform(&chain->random) * total);
    if (!current->is_fleeting)
        VS_TRY(vs_tally_chances(chain, walker, 1 / total));
    *flipped = place != VS_NO_TERM;
    if (!*flipped)
        return VS_OK;

    VS_TRY(vs_walker_step(walker, place));
    vs_walker_swap_with_former(walker);
    self->present ^= 1;
    if (place == self->last_place)
        return VS_OK;
    self->last_place = place;
    return total_rates(walker, chain->shared, &self->totals[self->present]);
}

/* The blocks' terms are in every subset, with no boost. */
static vs_status redraw_blocks(mover *self, bool *moved)
{
    const vs_blocks *blocks = &self->chain->shared->tuning.blocks;
    return vs_redraw_blocks(blocks, self->walker, &self->chain->random, moved);
}

static vs_status move_among_all(mover *self, size_t count)
{
    vs_chain *chain = self->chain;
    const double pause_rate = chain->shared->tuning.pause_rate;
    const double other_rate = pause_rate + chain->shared->jump_rate;
    chain->is_paused = false;
    VS_TRY(start_moving(self));
    for (; count > 0; count--) {
        bool flipped = false;
        bool moved = false;
        VS_TRY(move(self, other_rate, &flipped));
        if (flipped)
            continue;
        if (vs_random_uniform(&chain->random) * other_rate < pause_rate)
            VS_TRY(redraw_blocks(self, &moved));
        else
            VS_TRY(vs_chain_jump(chain, self->walker, &moved));
        if (moved)
            VS_TRY(look_afresh(self));
    }
    return VS_OK;
}

static vs_status move_until_paused(mover *self, size_t pauses)
{
    vs_chain *chain = self->chain;
    VS_TRY(start_moving(self));
    while (pauses > 0) {
        bool flipped = false;
        bool moved = false;
        VS_TRY(move(self, chain->shared->tuning.pause_rate, &flipped));
        chain->moves_ahead++;
        if (flipped)
            continue;
        pauses--;
        VS_TRY(redraw_blocks(self, &moved));
        if (moved && pauses > 0)
            VS_TRY(look_afresh(self));
        VS_TRY(vs_poll(self->walker->space->job));
    }
    chain->is_paused = true;
    return VS_OK;
}

/* A jump may need any term, so jumps are tried between subsets. */
static vs_status move_in_subset(mover *self)
{
    vs_chain *chain = self->chain;
    vs_walker *walker = self->walker;
    const vs_shared *shared = chain->shared;
    VS_TRY(vs_narrow_at_random(&shared->tuning.subsets, walker, &chain->random));
    VS_TRY(move_until_paused(self, shared->tuning.pauses_per_subset));
    VS_TRY(vs_chain_take_held(chain, walker));
    VS_TRY(vs_walker_widen(walker));

    const double moves = (double)shared->tuning.pauses_per_subset * shared->tuning.moves_per_pause;
    for (size_t jumps = (size_t)ceil(shared->jump_share * moves / 2); jumps > 0; jumps--) {
        bool moved = false;
        VS_TRY(vs_chain_jump(chain, walker, &moved));
    }
    return VS_OK;
}

vs_status VS_PER_ISA(vs_tempered_moves)(vs_chain *chain, vs_walker *walker, size_t count)
{
    const vs_tuning *tuning = &chain->shared->tuning;
    mover self = {.chain = chain, .walker = walker};
    if (!tuning->uses_subsets)
        return move_among_all(&self, count);

    /* After a set number of moves, the chain may just have dropped a term that it needs. And where
     * that is cheap, a record starts among all the terms, so that none is left with a time of 0. */
    const bool starts_wide = chain->record.iterations == 0 && walker->space->neighbours;
    if (!chain->is_paused || starts_wide)
        VS_TRY(move_until_paused(&self, 1));
    const double due = (double)(count * tuning->moves_per_iteration);
    while (chain->moves_ahead < due)
        VS_TRY(move_in_subset(&self));
    chain->moves_ahead -= due;
    return VS_OK;
}
