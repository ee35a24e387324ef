/* Each term has an exponential clock that runs at the rate of its flip, and the first to run out
 * flips. That is the same law as drawing a term in proportion to its rate, but it shows which terms
 * are likely to enter next, so that one pass over z can fetch the cross products of them all. */
#include "base/vector.h"
#include "search/sample/chain.h"

/* The walker holds running sums. */
VS_INLINE vs_vec rates_at(const vs_walker *walker, size_t j)
{
    const vs_vec sums = vs_load(walker->rates + j);
    return j > 0 ? sums - vs_load(walker->rates + j - VS_LANES) : sums;
}

static void start_clocks(vs_walker *walker, vs_random *random)
{
    const size_t stride = walker->space->stride;
    for (size_t j = 0; j < stride; j++)
        walker->clocks[j] = vs_random_uniform(random);
    for (size_t j = 0; j < stride; j += VS_LANES)
        vs_store(walker->clocks + j, -vs_log(vs_load(walker->clocks + j)));
    walker->clocks_started = true;
}

/* The first clock to run out before `time`, which becomes its own. */
static size_t first_to_run_out(const vs_walker *walker, double *time)
{
    size_t term = VS_NO_TERM;
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        const vs_vec left = vs_load(walker->clocks + j);
        const vs_vec rates = rates_at(walker, j);
        if (!vs_any(left < *time * rates))
            continue;
        for (size_t lane = 0; lane < VS_LANES; lane++)
            if (left[lane] < *time * rates[lane]) {
                *time = left[lane] / rates[lane];
                term = j + lane;
            }
    }
    return term;
}

/* Fetches the entrant along with the terms that are due soonest at the present rates. */
static vs_status fetch_due(vs_walker *walker, size_t entrant)
{
    size_t terms[VS_FETCHED_TERMS] = {entrant};
    size_t count = 1;
    double due[VS_FETCHED_TERMS] = {-1};
    double horizon = 1e300;
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        const vs_vec times = vs_load(walker->clocks + j) / rates_at(walker, j);
        for (size_t lane = 0; lane < VS_LANES && vs_any(times < horizon); lane++) {
            const size_t term = j + lane;
            if (!(times[lane] < horizon) || term == entrant || walker->state.present[term] ||
                !vs_walker_lacks(walker, term))
                continue;
            count = vs_least(count + 1, VS_FETCHED_TERMS);
            size_t place = count - 1;
            for (; due[place - 1] > times[lane]; place--) {
                due[place] = due[place - 1];
                terms[place] = terms[place - 1];
            }
            due[place] = times[lane];
            terms[place] = term;
            if (count == VS_FETCHED_TERMS)
                horizon = due[count - 1];
        }
    }
    return vs_walker_expect(walker, terms, count);
}

vs_status VS_PER_ISA(vs_race_clocks)(vs_walker *walker, vs_random *random, double other_rate,
                                     size_t *term)
{
    if (!walker->clocks_started)
        start_clocks(walker, random);
    double time = -log(vs_random_uniform(random)) / other_rate;
    *term = first_to_run_out(walker, &time);
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        const vs_vec left = vs_load(walker->clocks + j) - time * rates_at(walker, j);
        vs_store(walker->clocks + j, vs_max(left, vs_splat(0)));
    }
    if (*term == VS_NO_TERM)
        return VS_OK;
    walker->clocks[*term] = -log(vs_random_uniform(random));
    const bool is_costly = !walker->state.present[*term] && vs_walker_lacks(walker, *term);
    return is_costly ? fetch_due(walker, *term) : VS_OK;
}
