/* Weighted tempered Gibbs sampling (Zanella and Roberts, 2019), as a process in continuous time. A
 * term leaves the model at its exit rate, which ignores the data, and enters at that rate times
 * its conditional odds. Every move flips a term, and a visit's weight is its expected length. */
#include "search/sample/conditional.h"

/* Comparing with this many sums at once is quicker than halving them. */
enum { FEW_VECTORS = 8 };

/* Fills the chances and the running sums of the rates, which are scaled by e^-shift. Returns each
 * lane's largest odds of entering, as a logarithm. */
VS_INLINE vs_vec find_rates(vs_walker *walker, const double *exit_rate, double shift)
{
    const vs_odds_offsets offsets = vs_odds_offsets_of(walker);
    const vs_vec cap = vs_splat(VS_LARGEST_LOG_ODDS);
    const vs_vec zero = {0};
    const vs_vec leaving = vs_splat(shift == 0 ? 1 : exp(-shift));
    const double *log_weights = walker->log_weight;
    const double *insides = walker->inside;
    double *chance = walker->chance;
    double *rates = walker->rates;
    const size_t stride = walker->space->stride;
    vs_vec sum = zero;
    vs_vec largest = zero;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_mask inside = vs_load(insides + j) > 0;
        const vs_vec log_odds = vs_log_odds(offsets, inside, vs_load(log_weights + j));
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
    const vs_vec largest = find_rates(walker, shared->exit_rate, 0);
    current->is_fleeting = vs_any(largest > VS_LARGEST_LOG_ODDS);
    if (current->is_fleeting)
        find_rates(walker, shared->exit_rate, vs_largest(largest));
    const double *lane_sums = walker->rates + walker->space->stride - VS_LANES;
    double sum = 0;
    current->before[0] = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < VS_LANES; lane++) {
        sum += lane_sums[lane];
        current->before[lane + 1] = sum;
    }
    return VS_OK;
}

/* The term at which the rates, taken lane by lane, add up to more than `point`, if any. Branches
 * here would be mispredicted half the time. */
VS_INLINE size_t choose(const vs_walker *walker, const rate_totals *current, double point)
{
    if (!(point < current->before[VS_LANES]))
        return VS_NO_TERM;
    const size_t lane = vs_count_true(vs_load(current->before) <= point) - 1;
    size_t vectors = walker->space->stride / VS_LANES;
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

/* About half of all moves undo the one before, so the last model's rates are kept. */
vs_status VS_PER_ISA(vs_tempered_moves)(vs_chain *chain, vs_walker *walker, size_t count)
{
    const vs_shared *shared = chain->shared;
    rate_totals totals[2];
    size_t present = 0;
    size_t last_term = VS_NO_TERM;
    VS_TRY(total_rates(walker, shared, &totals[present]));
    for (; count > 0; count--) {
        const rate_totals *current = &totals[present];
        const double jump_rate = current->is_fleeting ? 0 : shared->jump_rate;
        const double total = current->before[VS_LANES] + jump_rate;
        size_t term = VS_NO_TERM;
        if (walker->clocks)
            VS_TRY(VS_PER_ISA(vs_race_clocks)(walker, &chain->random, jump_rate, &term));
        else
            term = choose(walker, current, vs_random_uniform(&chain->random) * total);
        if (!current->is_fleeting)
            VS_TRY(vs_tally_chances(chain, walker, 1 / total));
        bool is_new_model = false;
        if (term != VS_NO_TERM) {
            VS_TRY(vs_walker_step(walker, term));
            vs_walker_swap_with_former(walker);
            present ^= 1;
            is_new_model = term != last_term;
            last_term = term;
        } else {
            VS_TRY(vs_chain_jump(chain, walker, &is_new_model));
            if (is_new_model)
                last_term = VS_NO_TERM;
        }
        if (is_new_model)
            VS_TRY(total_rates(walker, shared, &totals[present]));
    }
    return VS_OK;
}
