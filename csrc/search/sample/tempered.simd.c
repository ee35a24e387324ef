/* Weighted tempered Gibbs sampling (Zanella and Roberts, 2019), as a process in continuous time. A
 * term leaves the model at a rate that ignores the data, its pace, and enters at its pace times
 * its conditional odds. Every move flips a term, and a visit's weight is its expected length. */
#include "search/sample/conditional.h"

/* Fills the chances and the running sums of the rates, which are scaled by e^-shift. Returns each
 * lane's largest log odds of entering. */
VS_INLINE vs_vec find_rates(vs_walker *walker, const double *pace, double shift)
{
    const vs_odds_offsets offsets = vs_odds_offsets_of(walker);
    const vs_vec cap = vs_splat(VS_LARGEST_LOG_ODDS), zero = {0};
    const vs_vec leaving = vs_splat(shift == 0 ? 1 : exp(-shift));
    const double *log_weights = walker->log_weight, *insides = walker->inside;
    const double may_leave = walker->space->log_prior[(ptrdiff_t)walker->state.model.size - 1];
    double *chance = walker->chance, *rates = walker->rates;
    const size_t stride = walker->space->stride;
    vs_vec sum = zero, largest = zero;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_mask inside = vs_load(insides + j) > 0;
        const vs_vec log_weight = vs_load(log_weights + j);
        const vs_vec log_odds = vs_log_odds(offsets, inside, log_weight);
        const vs_vec odds = vs_exp(vs_min(log_odds - shift, cap));
        if (shift == 0)
            vs_store(chance + j, odds / (1 + odds));
        const vs_vec exit = vs_select(log_weight + may_leave > -INFINITY, leaving, zero);
        sum += vs_load(pace + j) * vs_select(inside, exit, odds);
        vs_store(rates + j, sum);
        largest = vs_max(vs_select(inside, zero, log_odds), largest);
    }
    return largest;
}

/* The term at which the rates, taken lane by lane, add up to more than `point`. `before` has the
 * sums of the earlier lanes. Branches here would be mispredicted half the time. */
VS_INLINE size_t choose(const vs_walker *walker, const double *before, double point)
{
    size_t lane = 0, vectors = walker->space->stride / VS_LANES;
#pragma GCC unroll 8
    for (size_t i = 1; i < VS_LANES; i++)
        lane += before[i] <= point;
    const double *sums = walker->rates + lane;
    const double last = sums[(vectors - 1) * VS_LANES] * (1 - 0x1p-52);
    point -= before[lane];
    point = point < last ? point : last;
    size_t first = 0;
    for (; vectors > 1; vectors -= vectors / 2)
        first += -(size_t)(sums[(first + vectors / 2 - 1) * VS_LANES] <= point) & (vectors / 2);
    return first * VS_LANES + lane;
}

vs_status VS_PER_ISA(vs_tempered_moves)(vs_chain *chain, vs_walker *walker, size_t count)
{
    const vs_shared *shared = chain->shared;
    const double *lane_sums = walker->rates + walker->space->stride - VS_LANES;
    double before[VS_LANES + 1] = {0}, scale = 1;
    for (bool moved = true; count > 0; count--) {
        const double uniform = vs_random_uniform(&chain->random);
        if (moved) {
            VS_TRY(VS_PER_ISA(vs_walker_look)(walker));
            const vs_vec largest = find_rates(walker, shared->pace, 0);
            scale = 1;
            if (vs_any(largest > VS_LARGEST_LOG_ODDS)) {
                find_rates(walker, shared->pace, vs_largest(largest));
                scale = 0;
            }
#pragma GCC unroll 8
            for (size_t lane = 0; lane < VS_LANES; lane++)
                before[lane + 1] = before[lane] + lane_sums[lane];
        }
        const double total = before[VS_LANES] + scale * shared->jump_rate, point = uniform * total;
        const size_t term = choose(walker, before, point);
        if (scale > 0)
            VS_TRY(vs_tally_chances(chain, walker, 1 / total));
        moved = point < before[VS_LANES];
        VS_TRY(moved ? vs_walker_step(walker, term) : vs_chain_jump(chain, walker, &moved));
    }
    return VS_OK;
}
