#include "search/sample/placement.h"

static const double SCOUTING_LOOKS = 2000;

/* A model far above all that the search for modes found matters from this probability up. */
static const double NOTABLE = 0.05;

enum { MOST_PLACEMENTS = 8 };

static void prepare_to_search(const vs_sampler *sampler)
{
    vs_choose_threads(sampler, SCOUTING_LOOKS * sampler->space.costs.look);
}

static vs_status make_peaks_known(vs_sampler *sampler)
{
    const vs_model_set *peaks = &sampler->shared.modes.peaks;
    for (size_t i = 0; i < peaks->count; i++) {
        const uint64_t key = vs_model_key(&sampler->space, peaks->models[i]);
        VS_TRY(vs_known_offer(&sampler->shared.known, peaks->models[i], key, peaks->weights[i]));
    }
    return VS_OK;
}

/* Chains start at the modes in turn, so that they disagree unless they can cross. Where a valley
 * parts the sizes, every other chain starts beyond it. */
static vs_model start_of(const vs_placement *self, size_t chain)
{
    const vs_model_set *peaks = &self->sampler->shared.modes.peaks;
    const vs_model_set *summits = &self->summits.models;
    if (summits->count == 0)
        return peaks->models[chain % peaks->count];
    const vs_model_set *side = chain % 2 == 1 || self->summits.outweigh_best ? summits : peaks;
    return side->models[chain / 2 % side->count];
}

static vs_status put_chains(vs_placement *self, const vs_model *start)
{
    vs_sampler *sampler = self->sampler;
    vs_modes *modes = &sampler->shared.modes;
    const vs_random random = vs_random_stream(self->seed, VS_FIRST_VALLEY_STREAM + self->count++);
    VS_TRY(vs_bridge_valleys(&sampler->space, sampler->walkers, &modes->peaks, random,
                             &self->summits));
    for (size_t i = 0; i < self->summits.models.count; i++)
        VS_TRY(vs_add_mode_above(sampler->walkers, self->summits.models.models[i], modes));
    VS_TRY(vs_connect_modes(sampler->walkers, modes));
    VS_TRY(make_peaks_known(sampler));
    self->log_mass = vs_most_probable_known(&sampler->shared.known).log_mass;
    for (size_t i = 0; i < sampler->count; i++) {
        const vs_model first = start ? *start : start_of(self, i);
        VS_TRY(vs_model_copy(sampler->space.job, first, &sampler->chains[i].model));
    }
    return VS_OK;
}

vs_status vs_place_chains(vs_placement *placement, const vs_model *start)
{
    vs_sampler *sampler = placement->sampler;
    vs_modes *modes = &sampler->shared.modes;
    prepare_to_search(sampler);
    VS_TRY(vs_find_modes(sampler->walkers, placement->seed, modes));
    if (start)
        VS_TRY(vs_add_mode_above(sampler->walkers, *start, modes));
    if (modes->peaks.count == 0)
        return vs_fail(sampler->space.job, "the sampler found no model with mass to start from");
    return put_chains(placement, start);
}

vs_status vs_climb_from_chains(vs_placement *placement, bool *has_new_jumps)
{
    vs_sampler *sampler = placement->sampler;
    vs_modes *modes = &sampler->shared.modes;
    const size_t jumps = modes->jumps.count;
    for (size_t i = 0; i < vs_least(sampler->count, VS_MOST_MODES); i++)
        VS_TRY(vs_add_mode_above(sampler->walkers, sampler->chains[i].model, modes));
    VS_TRY(vs_connect_modes(sampler->walkers, modes));
    *has_new_jumps = modes->jumps.count > jumps;
    return VS_OK;
}

/* A model that has moved the chains once would do no better a second time. */
static bool is_proof(const vs_placement *self, vs_evidence evidence, vs_weighed_model best)
{
    const vs_sampler *sampler = self->sampler;
    const vs_claims claims = {evidence, sampler->space.terms, sampler->pooled.inclusion,
                              sampler->pooled.error};
    return vs_model_key(&sampler->space, best.model) != self->proof &&
           vs_disproves(&claims, best.model, best.log_mass);
}

/* One chain that falls into a new mode makes the claims too vague to disprove. */
static bool is_new_mode(const vs_placement *self, vs_evidence evidence, vs_weighed_model best)
{
    if (self->log_mass == -INFINITY)
        return false;
    const double rise = best.log_mass - self->log_mass;
    if (evidence.error == INFINITY)
        return rise > 2 * VS_SHALLOW;
    return rise > VS_SHALLOW && best.log_mass - evidence.log_value > log(NOTABLE);
}

vs_status vs_review_placement(vs_placement *placement, vs_chain_work work, bool *has_moved)
{
    vs_sampler *sampler = placement->sampler;
    vs_modes *modes = &sampler->shared.modes;
    const size_t attempts = modes->attempts;
    prepare_to_search(sampler);
    VS_TRY(vs_search_crowded(sampler->walkers, placement->seed, work, modes));
    if (modes->attempts > attempts) {
        VS_TRY(vs_connect_modes(sampler->walkers, modes));
        VS_TRY(make_peaks_known(sampler));
    }

    const vs_evidence evidence = vs_recaptured_evidence(&sampler->recaptures);
    const vs_weighed_model best = vs_most_probable_known(&sampler->shared.known);
    *has_moved = placement->count < MOST_PLACEMENTS &&
                 (is_proof(placement, evidence, best) || is_new_mode(placement, evidence, best));
    if (!*has_moved)
        return VS_OK;
    placement->proof = vs_model_key(&sampler->space, best.model);
    VS_TRY(vs_add_mode_above(sampler->walkers, best.model, modes));
    VS_TRY(vs_search_around_best(sampler->walkers, placement->seed, modes));
    return put_chains(placement, NULL);
}
