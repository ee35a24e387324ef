/* Draws one flip of a walker's model, among those that lead away from a centre or towards it. */
#ifndef VS_SEARCH_SAMPLE_FLIP_DRAW_H
#define VS_SEARCH_SAMPLE_FLIP_DRAW_H

#include "search/sample/walker.h"

/* A flip's chance is in proportion to the mass that it leads to, raised to `power`. */
typedef struct {
    double *centre;          /* by term, padded: 1 or 0 */
    const double *log_prior; /* by size, from -1; NULL to go by the weights alone */
    double power;
    double *chances; /* scratch, by term, padded */
} vs_flip_law;

/* Leaves `log_prior` NULL. */
static inline vs_status vs_flip_law_start(const vs_space *space, vs_model centre, double power,
                                          vs_flip_law *law)
{
    double *memory = VS_NEW(space->job, double, 2 * space->stride);
    VS_TRY(vs_job_status(space->job));
    *law = (vs_flip_law){.centre = memory, .power = power, .chances = memory + space->stride};
    for (size_t i = 0; i < centre.size; i++)
        law->centre[centre.terms[i]] = 1;
    return VS_OK;
}

static inline void vs_flip_law_finish(const vs_space *space, vs_flip_law *law)
{
    vs_free(space->job, law->centre);
}

typedef struct {
    size_t term;      /* VS_NO_TERM if no such flip leads to any mass */
    double log_total; /* of the masses to that power */
} vs_drawn_flip;

/* The walker has looked. */
VS_DECLARE_PER_ISA(vs_drawn_flip, vs_draw_flip,
                   (const vs_walker *walker, const vs_flip_law *law, bool outward,
                    vs_random *random));

#endif
