#include "search/sample/tuning.h"

#include <math.h>

/* A term may only seem settled because its alternative has not come up yet, so it is slowed by
 * degrees, and never stopped. */
static const double MOVES_TO_JUDGE = 2000;
static const double LEAST_EXIT_RATE = 0.05;

/* A term's chance of being in a subset is this many times its inclusion probability, plus an equal
 * share of a few more places, so that none goes long unseen. */
static const double CHANCE_PER_INCLUSION = 8;
static const double SPARE_PLACES = 32;

/* Subsets are used if they hold less than this share of the terms, and only after so many
 * nanoseconds of looks at them all. */
static const double LARGEST_SUBSET_SHARE = 0.4;
static const double WIDE_LOOKS_FIRST = 5e6;

/* Subsets add about this much to an estimate's variance, times its moves. Where terms hardly depend
 * on each other, that can be more than all the rest. */
static const double SUBSET_NOISE = 1;

/* With subsets, an iteration has a move for every so many terms. A run that is long enough for its
 * errors to be believed has then seen each term several times. */
enum { TERMS_PER_MOVE = 512 };

/* Effort is shifted, and blocks are learnt, each time that the run has grown by this factor. */
static const double GROWTH_BETWEEN_SHIFTS = 1.4;

/* The power of its old effort that a term keeps at each shift. */
static const double EFFORT_KEPT = 0.75;

/* For each block that is tried. */
static const double MOVES_PER_BLOCK = 2;

/* Turning to a subset costs about a move for each term of the model, and a few dozen more. */
static const double LEAST_MOVES_PER_SUBSET = 128;
static const double SUBSET_MOVES_PER_TERM = 8;
static const double FEWEST_PAUSES_PER_SUBSET = 4;

/* Of a chain that hardly ever leaves the null model. */
static const double LEAST_MOVE_RATE = 1e-2;

vs_status vs_tuning_start(const vs_space *space, vs_tuning *tuning)
{
    *tuning = (vs_tuning){.exit_rate = VS_NEW(space->job, double, space->stride),
                          .inclusion = VS_NEW(space->job, double, space->terms),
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
static double set_chances(const vs_space *space, const vs_pooled *pooled, vs_tuning *tuning)
{
    double size = 0;
    for (size_t term = 0; term < space->terms; term++) {
        const double p = pooled->inclusion[term];
        tuning->inclusion[term] = fmax(p, (tuning->inclusion[term] + p) / 2);
        const double spare = SPARE_PLACES / (double)space->terms;
        tuning->chance[term] = fmin(CHANCE_PER_INCLUSION * tuning->inclusion[term] + spare, 1);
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

/* `variance` is the largest, times the moves; NaN while it is not known. */
static vs_status plan_subsets(const vs_space *space, const vs_pooled *pooled, double variance,
                              vs_tuning *tuning)
{
    if (space->neighbours && !space->costs.may_narrow)
        return VS_OK;
    const double share = set_chances(space, pooled, tuning) / (double)space->terms;
    if (!isnan(variance))
        tuning->shuns_subsets = variance < SUBSET_NOISE * share;
    tuning->uses_subsets = share < LARGEST_SUBSET_SHARE && !tuning->shuns_subsets &&
                           tuning->moves * space->costs.look > WIDE_LOOKS_FIRST;
    tuning->moves_per_iteration = space->terms > TERMS_PER_MOVE ? space->terms / TERMS_PER_MOVE : 1;
    if (!tuning->uses_subsets)
        return VS_OK;
    return vs_set_subset_law(space, tuning->chance, &tuning->subsets);
}

/* A term leaves at its exit rate while it is in, and enters as often as it leaves. */
static void plan_pauses(const vs_space *space, const vs_pooled *pooled, vs_tuning *tuning)
{
    double move_rate = LEAST_MOVE_RATE;
    double mean_size = 0;
    for (size_t term = 0; term < space->terms; term++) {
        move_rate += 2 * tuning->exit_rate[term] * pooled->inclusion[term];
        mean_size += pooled->inclusion[term];
    }
    double tries = 0;
    for (size_t i = 0; i < tuning->blocks.count; i++)
        tries += tuning->blocks.blocks[i].effort;
    tuning->moves_per_pause = MOVES_PER_BLOCK * (tries + 1);
    if (tuning->uses_subsets) {
        const double moves = fmax(LEAST_MOVES_PER_SUBSET, SUBSET_MOVES_PER_TERM * mean_size);
        const double pauses = tries > 0 ? moves / tuning->moves_per_pause : 0;
        tuning->pauses_per_subset = (size_t)fmax(pauses, FEWEST_PAUSES_PER_SUBSET);
        tuning->moves_per_pause = moves / (double)tuning->pauses_per_subset;
    }
    const bool has_pauses = tuning->uses_subsets || tuning->blocks.count > 0;
    tuning->pause_rate = has_pauses ? move_rate / tuning->moves_per_pause : 0;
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
    VS_TRY(plan_subsets(space, pooled, has_errors ? variance : NAN, tuning));
    plan_pauses(space, pooled, tuning);
    return VS_OK;
}
