#include "search/sample/tuning.h"

#include <math.h>

#include "search/sample/glance.h"

/* A term may only seem settled because its alternative has not come up yet, so it is slowed by
 * degrees, and never stopped. */
static const double MOVES_TO_JUDGE = 2000;
static const double LEAST_EXIT_RATE = 0.05;

/* How large subsets are, and how long a chain stays in one. */
typedef struct {
    /* A term's chance of being in a subset is this many times its inclusion probability, plus an
     * equal share of a few more places, so that none goes long unseen. */
    double chance_per_inclusion;
    double spare_places;

    double least_moves;
    double moves_per_term; /* of the mean model */
    double fewest_pauses;

    /* An iteration has a move for every so many terms. A run that is long enough for its errors to
     * be believed has then seen each term several times. */
    size_t terms_per_move;
} subset_style;

/* Where neighbours are cheap, turning to a subset costs about a move for each term of the model,
 * and a few dozen more. */
static const subset_style LASTING_SUBSETS = {.chance_per_inclusion = 8,
                                             .spare_places = 32,
                                             .least_moves = 128,
                                             .moves_per_term = 8,
                                             .fewest_pauses = 4,
                                             .terms_per_move = 512};

/* Where each neighbour takes a fit to the rows, turning costs next to nothing. An improbable term
 * that enters makes every neighbour new, so the fits grow as the square of the number of such terms
 * in a subset, and what is learnt of them only in proportion. */
static const subset_style BRIEF_SUBSETS = {.chance_per_inclusion = 6,
                                           .spare_places = 4,
                                           .least_moves = 4,
                                           .moves_per_term = 2,
                                           .fewest_pauses = 2,
                                           .terms_per_move = 128};

/* Among fewer terms, chains come back to the same models so often that most fits are remembered. */
enum { FEWEST_TERMS_FOR_BRIEF_SUBSETS = 64 };

/* Subsets are used if they hold less than this share of the terms, and only after so many
 * nanoseconds of looks at them all. */
static const double LARGEST_SUBSET_SHARE = 0.4;
static const double WIDE_LOOKS_FIRST = 5e6;

/* Subsets add about this much to an estimate's variance, times its moves. Where terms hardly depend
 * on each other, that can be more than all the rest. */
static const double SUBSET_NOISE = 1;

/* Effort is shifted, and blocks are learnt, each time that the run has grown by this factor. */
static const double GROWTH_BETWEEN_SHIFTS = 1.4;

/* The power of its old effort that a term keeps at each shift. */
static const double EFFORT_KEPT = 0.75;

/* For each block that is tried. */
static const double MOVES_PER_BLOCK = 2;

/* Of a chain that hardly ever leaves the null model. */
static const double LEAST_MOVE_RATE = 1e-2;

static subset_style style_of(const vs_space *space)
{
    return vs_fits_each_neighbour(space) ? BRIEF_SUBSETS : LASTING_SUBSETS;
}

vs_status vs_tuning_start(const vs_space *space, vs_tuning *tuning)
{
    *tuning = (vs_tuning){.exit_rate = VS_NEW(space->job, double, space->stride),
                          .inclusion = VS_NEW(space->job, double, space->terms),
                          .guess = VS_NEW(space->job, double, space->terms),
                          .effort = VS_NEW(space->job, double, space->terms),
                          .chance = VS_NEW(space->job, double, space->terms)};
    VS_TRY(vs_job_status(space->job));
    for (size_t term = 0; term < space->terms; term++) {
        tuning->exit_rate[term] = 1;
        tuning->effort[term] = 1;
    }
    return VS_OK;
}

/* Flips of a term that is nearly always in are nearly always undone at once, so it is slowed. So is
 * one whose error is small for its variance, which shows that it already mixes well. */
static void set_exit_rates(const vs_records *chains, const vs_pooled *pooled, vs_tuning *tuning)
{
    const double moves = chains->records->iterations * (double)chains->count;
    const double least = fmin(fmax(sqrt(MOVES_TO_JUDGE / moves), LEAST_EXIT_RATE), 1);
    for (size_t term = 0; term < chains->terms && pooled->largest_error > 0; term++) {
        const double p = pooled->inclusion[term];
        const double relative_error = pooled->error[term] / pooled->largest_error;
        const double relative_sd = 2 * sqrt(p * (1 - p) + 1e-4);
        const double need = fmin(relative_error / relative_sd, 4);
        tuning->exit_rate[term] = fmax(sqrt((1 - p) * need), least);
    }
}

/* Shifts effort towards the terms with the largest errors. A term whose error is only as small as
 * the others' because of the effort that it gets must keep that, so each shift builds on the last.
 */
static void shift_effort(const vs_pooled *pooled, size_t terms, double *effort)
{
    double most = 0;
    for (size_t term = 0; term < terms; term++) {
        const double relative_error = pooled->error[term] / pooled->largest_error;
        effort[term] = pow(effort[term], EFFORT_KEPT) * relative_error;
        most = fmax(most, effort[term]);
    }
    for (size_t term = 0; term < terms; term++)
        effort[term] = fmax(effort[term] / most, 1e-9);
}

/* Returns the mean size of a subset. A term that is seldom reached keeps for a while the chance
 * that it once earned. */
static double set_chances(const vs_space *space, const double *inclusion, vs_tuning *tuning)
{
    const subset_style style = style_of(space);
    const double spare = style.spare_places / (double)space->terms;
    double size = 0;
    for (size_t term = 0; term < space->terms; term++) {
        const double p = inclusion[term];
        tuning->inclusion[term] = fmax(p, (tuning->inclusion[term] + p) / 2);
        const double likely = fmax(tuning->inclusion[term], tuning->guess[term]);
        tuning->chance[term] = fmin(style.chance_per_inclusion * likely + spare, 1);
    }
    for (size_t i = 0; i < tuning->blocks.count; i++) {
        const vs_block *block = &tuning->blocks.blocks[i];
        for (size_t j = 0; j < block->size; j++)
            tuning->chance[block->terms[j]] = 1;
    }
    for (size_t term = 0; term < space->terms; term++)
        size += tuning->chance[term];
    return size;
}

static bool wants_subsets(const vs_space *space, const vs_tuning *tuning)
{
    if (vs_fits_each_neighbour(space))
        return space->terms >= FEWEST_TERMS_FOR_BRIEF_SUBSETS;
    return !tuning->shuns_subsets && tuning->moves * space->costs.look > WIDE_LOOKS_FIRST;
}

/* `variance` is the largest, times the moves; NaN while it is not known. */
static vs_status plan_subsets(const vs_space *space, const double *inclusion, double variance,
                              vs_tuning *tuning)
{
    if (space->neighbours && !space->costs.may_narrow)
        return VS_OK;
    const double share = set_chances(space, inclusion, tuning) / (double)space->terms;
    if (!isnan(variance))
        tuning->shuns_subsets = variance < SUBSET_NOISE * share;
    tuning->uses_subsets = share < LARGEST_SUBSET_SHARE && wants_subsets(space, tuning);
    const size_t moves = space->terms / style_of(space).terms_per_move;
    tuning->moves_per_iteration = moves > 0 ? moves : 1;
    if (!tuning->uses_subsets)
        return VS_OK;
    return vs_set_subset_law(space, tuning->chance, &tuning->subsets);
}

/* A term leaves at its exit rate while it is in, and enters as often as it leaves. */
static void plan_pauses(const vs_space *space, const double *inclusion, vs_tuning *tuning)
{
    double move_rate = LEAST_MOVE_RATE;
    double mean_size = 0;
    for (size_t term = 0; term < space->terms; term++) {
        move_rate += 2 * tuning->exit_rate[term] * inclusion[term];
        mean_size += inclusion[term];
    }
    double tries = 0;
    for (size_t i = 0; i < tuning->blocks.count; i++)
        tries += tuning->blocks.blocks[i].effort;
    tuning->moves_per_pause = MOVES_PER_BLOCK * (tries + 1);
    if (tuning->uses_subsets) {
        const subset_style style = style_of(space);
        const double moves = fmax(style.least_moves, style.moves_per_term * mean_size);
        const double pauses = tries > 0 ? moves / tuning->moves_per_pause : 0;
        tuning->pauses_per_subset = (size_t)fmax(pauses, style.fewest_pauses);
        tuning->moves_per_pause = moves / (double)tuning->pauses_per_subset;
    }
    const bool has_pauses = tuning->uses_subsets || tuning->blocks.count > 0;
    tuning->pause_rate = has_pauses ? move_rate / tuning->moves_per_pause : 0;
}

vs_status vs_tune_to_start(vs_walker *walker, vs_model start, vs_tuning *tuning)
{
    const vs_space *space = walker->space;
    VS_TRY(vs_walker_place(walker, start));
    VS_TRY(vs_walker_glance(walker));
    for (size_t term = 0; term < space->terms; term++) {
        const bool is_in = walker->state.present[term];
        const double chance = is_in ? 1 : 1 / (1 + exp(-vs_walker_gain(walker, term)));
        tuning->guess[term] = fmax(tuning->guess[term], chance);
    }
    VS_TRY(plan_subsets(space, tuning->guess, NAN, tuning));
    plan_pauses(space, tuning->guess, tuning);
    return VS_OK;
}

vs_status vs_tune(const vs_space *space, const vs_records *chains, const vs_pooled *pooled,
                  size_t length, vs_tuning *tuning)
{
    set_exit_rates(chains, pooled, tuning);
    tuning->moves += (double)length * (double)chains->count;

    /* Errors take two rounds to estimate. */
    const double iterations = chains->records->iterations;
    const bool has_errors = iterations > (double)length && pooled->largest_error > 0;
    if (has_errors && tuning->moves >= tuning->next_blocks) {
        tuning->next_blocks = GROWTH_BETWEEN_SHIFTS * tuning->moves;
        shift_effort(pooled, space->terms, tuning->effort);
        VS_TRY(vs_learn_blocks(space->job, chains, tuning->effort, &tuning->blocks));
    }
    const double moves = iterations * (double)chains->count *
                         (double)(tuning->uses_subsets ? tuning->moves_per_iteration : 1);
    const double variance = pooled->largest_error * pooled->largest_error * moves;
    VS_TRY(plan_subsets(space, pooled->inclusion, has_errors ? variance : NAN, tuning));
    plan_pauses(space, pooled->inclusion, tuning);
    return VS_OK;
}
