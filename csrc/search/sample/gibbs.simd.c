/* The Gibbs sampler of George and McCulloch: a sweep draws each term in turn from its conditional
 * distribution. That alone cannot trade a strong term for its copy, so a swap follows each sweep.
 */
#include "search/sample/conditional.h"

static vs_status find_chances(vs_walker *walker)
{
    VS_TRY(vs_walker_look(walker));
    const vs_odds_offsets offsets = vs_odds_offsets_of(walker);
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        const vs_vec log_odds =
            vs_log_odds(offsets, vs_load(walker->inside + j) > 0, vs_load(walker->log_weight + j));
        const vs_vec odds = vs_exp(vs_min(log_odds, vs_splat(VS_LARGEST_LOG_ODDS)));
        vs_store(walker->chance + j, odds / (1 + odds));
    }
    return VS_OK;
}

/* One uniform number settles how many terms stay as they are before the next one flips. */
static vs_status sweep(vs_chain *chain, vs_walker *walker)
{
    const size_t terms = walker->space->terms;
    for (size_t next = 0;; next++) {
        const double uniform = vs_random_uniform(&chain->random);
        const size_t first = next;
        for (double unchanged = 1; next < terms; next++) {
            unchanged *= 1 - fabs(walker->inside[next] - walker->chance[next]);
            if (unchanged < uniform)
                break;
        }
        VS_TRY(vs_tally_chances(chain, walker, (double)(next - first + 1)));
        if (next == terms)
            return VS_OK;
        VS_TRY(vs_walker_step(walker, next));
        VS_TRY(find_chances(walker));
        if (walker->flips % 64 == 0)
            VS_TRY(vs_poll(walker->space->job));
    }
}

/* Drops a term at random, and draws the one to take its place, which may be itself. */
static vs_status swap(vs_chain *chain, vs_walker *walker)
{
    const vs_model *model = &walker->state.model;
    if (model->size == 0)
        return VS_OK;
    size_t term = model->terms[vs_random_below(&chain->random, model->size)];
    if (walker->log_weight[term] == -INFINITY)
        return VS_OK;
    VS_TRY(vs_walker_step(walker, term));
    double log_total = 0;
    VS_TRY(VS_PER_ISA(vs_walker_draw_entrant)(walker, &chain->random, &term, &log_total));
    VS_TRY(vs_walker_step(walker, term));
    return find_chances(walker);
}

vs_status VS_PER_ISA(vs_gibbs_sweeps)(vs_chain *chain, vs_walker *walker, size_t count)
{
    VS_TRY(find_chances(walker));
    for (; count > 0; count--) {
        VS_TRY(sweep(chain, walker));
        VS_TRY(swap(chain, walker));
        for (size_t i = 0; i < chain->shared->modes.jumps.count; i++) {
            bool moved = false;
            if (vs_random_uniform(&chain->random) < 4 * chain->shared->jump_share)
                VS_TRY(vs_chain_jump(chain, walker, &moved));
            if (moved)
                VS_TRY(find_chances(walker));
        }
    }
    return VS_OK;
}
