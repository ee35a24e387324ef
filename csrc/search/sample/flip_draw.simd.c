#include "search/sample/flip_draw.h"

#include "base/vector.h"

/* Leaves the log chances, unscaled, and returns the largest. */
VS_INLINE double find_log_chances(const vs_walker *walker, const vs_flip_law *law, bool outward)
{
    const size_t size = walker->state.model.size;
    const vs_vec smaller = vs_splat(law->log_prior ? (law->log_prior + size)[-1] : 0);
    const vs_vec larger = vs_splat(law->log_prior ? law->log_prior[size + 1] : 0);
    const vs_vec wanted_difference = vs_splat(outward ? 0 : 1);
    const vs_vec never = vs_splat(-INFINITY);
    vs_vec largest = never;
    for (size_t j = 0; j < walker->space->stride; j += VS_LANES) {
        const vs_vec inside = vs_load(walker->inside + j);
        const vs_vec difference = inside - vs_load(law->centre + j);
        const vs_vec log_mass =
            vs_load(walker->log_weight + j) + vs_select(inside > 0, smaller, larger);
        const vs_vec log_chance =
            vs_select(difference * difference == wanted_difference, law->power * log_mass, never);
        vs_store(law->chances + j, log_chance);
        largest = vs_max(log_chance, largest);
    }
    return vs_largest(largest);
}

vs_drawn_flip VS_PER_ISA(vs_draw_flip)(const vs_walker *walker, const vs_flip_law *law,
                                       bool outward, vs_random *random)
{
    const size_t stride = walker->space->stride;
    double *chances = law->chances;
    vs_drawn_flip drawn = {VS_NO_TERM, find_log_chances(walker, law, outward)};
    if (!(drawn.log_total > -INFINITY))
        return drawn;
    vs_vec sums = {0};
    for (size_t j = 0; j < stride; j += VS_LANES) {
        const vs_vec chance = vs_exp(vs_load(chances + j) - drawn.log_total);
        vs_store(chances + j, chance);
        sums += chance;
    }
    drawn.log_total += log(vs_sum(sums));

    /* First the lane, and then the term within it. */
    double point = vs_random_uniform(random) * vs_sum(sums);
    size_t lane = 0;
    for (; lane + 1 < VS_LANES && point > sums[lane]; lane++)
        point -= sums[lane];
    for (size_t term = lane; term < stride && point > 0; term += VS_LANES) {
        if (chances[term] > 0)
            drawn.term = term;
        point -= chances[term];
    }
    return drawn;
}
