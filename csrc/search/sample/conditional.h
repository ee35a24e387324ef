/* Each term's odds of being in the model given the others, for *.simd.c files. A chain that knows
 * them all adds up those chances rather than ones and zeros: Rao-Blackwellisation. */
#ifndef VS_SEARCH_SAMPLE_CONDITIONAL_H
#define VS_SEARCH_SAMPLE_CONDITIONAL_H

#include "base/vector.h"
#include "search/sample/chain.h"

/* Odds stop here, far from overflow. */
#define VS_LARGEST_LOG_ODDS 300.0

/* The log odds are an inside term's `kept` less its neighbour's log weight, and an outside term's
 * neighbour's log weight plus `added`. */
typedef struct {
    vs_vec kept;
    vs_vec added;
} vs_odds_offsets;

VS_INLINE vs_odds_offsets vs_odds_offsets_of(const vs_walker *walker)
{
    const vs_state *state = &walker->state;
    const double *log_prior = walker->space->log_prior + state->model.size;
    /* Rounding can leave a chain in a model that has no mass; all ways out are then good. */
    const double log_weight = state->log_weight > -INFINITY ? state->log_weight : -1e300;
    return (vs_odds_offsets){vs_splat(log_weight + (log_prior[0] - log_prior[-1])),
                             vs_splat((log_prior[1] - log_prior[0]) - log_weight)};
}

VS_INLINE vs_vec vs_log_odds(vs_odds_offsets offsets, vs_mask inside, vs_vec log_weight)
{
    return vs_select(inside, offsets.kept - log_weight, log_weight + offsets.added);
}

/* Adds a stay to the held times of the scanned terms, whose chances are known. A term's chance
 * belongs to the size that the model has with that term in it: the same, or one larger. */
VS_INLINE void vs_add_chances(const vs_walker *walker, double time, double *same, double *larger)
{
    const double *real_share = walker->space->real_share + walker->state.model.size;
    const double same_time = time * real_share[0];
    const double larger_time = time * real_share[1];
    const double *chances = walker->chance;
    const double *inside = walker->scan->inside;
    const size_t stride = walker->scan->stride;
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec chance = vs_load(chances + j);
        const vs_vec kept = chance * vs_load(inside + j);
        vs_store(same + j, vs_load(same + j) + same_time * kept);
        vs_store(larger + j, vs_load(larger + j) + larger_time * (chance - kept));
    }
}

/* Records a stay in the walker's model. While it is narrowed, the held times wait in the walker for
 * vs_chain_take_held. */
VS_INLINE vs_status vs_tally_chances(vs_chain *chain, vs_walker *walker, double time)
{
    const size_t size = walker->state.model.size;
    const size_t next_size = vs_least(size + 1, walker->space->sizes - 1);
    const bool is_narrowed = vs_walker_is_narrowed(walker);
    double *same = is_narrowed ? vs_walker_row(walker, size) : vs_chain_row(chain, size);
    double *larger =
        is_narrowed ? vs_walker_row(walker, next_size) : vs_chain_row(chain, next_size);
    if (!same || !larger)
        return vs_job_status(walker->space->job);
    vs_add_chances(walker, time, same, larger);
    return vs_chain_visit(chain, &walker->state, time);
}

#endif
