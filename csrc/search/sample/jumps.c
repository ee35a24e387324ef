/* Which modes need a jump between them. */
#include "search/sample/modes.h"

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
        *is_deep = !(level > -VS_SHALLOW);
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
