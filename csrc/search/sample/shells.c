#include "search/sample/shells.h"

#include "math/special.h"

/* One trip in this many only lets the walker settle. */
enum { SETTLING = 4 };

/* Draws a flip, and gives log u in place of the total. */
static vs_status draw(vs_walker *walker, const vs_flip_law *law, bool outward, vs_random *random,
                      vs_drawn_flip *flip)
{
    const vs_state *state = &walker->state;
    VS_TRY(vs_walker_look(walker));
    *flip = VS_DISPATCH(walker->space->job->isa, vs_draw_flip)(walker, law, outward, random);
    const double log_prior = law->log_prior ? law->log_prior[state->model.size] : 0;
    flip->log_total -= law->power * (state->log_weight + log_prior);
    return vs_poll(walker->space->job);
}

vs_status vs_cross_to_shell(vs_walker *walker, const vs_flip_law *law, bool outward, size_t trips,
                            vs_random *random, vs_crossing *crossing)
{
    *crossing = (vs_crossing){-INFINITY, -INFINITY, -INFINITY};
    for (size_t trip = 0; trip < trips; trip++) {
        vs_drawn_flip out;
        vs_drawn_flip back;
        VS_TRY(draw(walker, law, outward, random, &out));
        if (out.term == VS_NO_TERM)
            break;
        VS_TRY(vs_walker_step(walker, out.term));
        VS_TRY(draw(walker, law, !outward, random, &back));
        if (back.term == VS_NO_TERM)
            break;
        if (trip >= trips / SETTLING) {
            const double real_share = walker->space->real_share[walker->state.model.size];
            crossing->near = vs_log_add(crossing->near, -out.log_total);
            crossing->far = vs_log_add(crossing->far, -back.log_total);
            crossing->far_real = vs_log_add(crossing->far_real, log(real_share) - back.log_total);
        }
        if (trip + 1 < trips)
            VS_TRY(vs_walker_step(walker, back.term));
    }
    return VS_OK;
}
