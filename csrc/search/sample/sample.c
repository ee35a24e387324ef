#include "search/sample/sample.h"

#include <math.h>

#include "search/sample/bridge.h"

/* A run has at least BATCHES rounds. After that each adds a share GROWTH to its length, so that
 * batches outgrow any correlation, and little is run past the point of being precise enough. */
enum {
    BATCHES = 16,
    GROWTH = 8,
    STAGES = 4,
    MOST_STAGES = 64,
    MOST_WORKERS = 32,
    LATEST_RESTART = 16
};
static const double SCOUTING_LOOKS = 2000;

static const double USUAL_JUMP_SHARE = 1.0 / 16, MOST_JUMP_SHARE = 0.5;

/* Chains disagree when their differences have this many times the variance that their batches
 * suggest. */
static const double DISCORD = 6;

/* The tempered sampler's slowest rate of events, which bounds the weight of a visit. */
static const double LEAST_RATE = 1e-3;

/* A term may only seem settled because its alternative has not come up yet, so it is slowed by
 * degrees, and never stopped. */
static const double MOVES_TO_JUDGE = 2000, LEAST_PACE = 0.05;

typedef struct {
    const vs_sample_settings *settings;
    vs_ensemble *ensemble;
    size_t shortest; /* run whose errors can be believed, in iterations of each chain */
    double started;
} run;

static size_t clamped(double value, size_t low, size_t high)
{
    return (size_t)fmin(fmax(value, (double)low), (double)high);
}

static void plan(run *self)
{
    vs_ensemble *ensemble = self->ensemble;
    const vs_space *space = &ensemble->space;
    const double cost = space->costs.look + space->costs.fetch / 8;
    const vs_isa isa = space->job->isa;
    if (self->settings->sampler == VS_TEMPERED) {
        ensemble->moves = VS_DISPATCH(isa, vs_tempered_moves);
        ensemble->iteration_cost = cost;
        ensemble->slice = clamped(1e7 / cost, 16, 256);
        self->shortest = clamped(2e7 / cost, 1024, 16384);
    } else if (self->settings->sampler == VS_GIBBS) {
        ensemble->moves = VS_DISPATCH(isa, vs_gibbs_sweeps);
        ensemble->iteration_cost = 8 * cost;
        ensemble->slice = clamped(1e6 / cost, 1, 32);
        self->shortest = clamped(5e6 / cost, 256, 2048);
    } else {
        ensemble->moves = vs_metropolis_moves;
        ensemble->iteration_cost = space->problem->family->model_nanoseconds;
        ensemble->slice = 1024;
        self->shortest = 16384 + 128 * space->terms;
    }
    if (self->settings->chains < 8)
        self->shortest = self->shortest * 8 / self->settings->chains;
}

static vs_status check_start(vs_walker *walker, const vs_scored_model *start)
{
    if (start->size < walker->space->sizes) {
        VS_TRY(vs_walker_place(walker, start->terms, start->size));
        if (vs_log_posterior(walker->space, &walker->state.model) > -INFINITY)
            return VS_OK;
    }
    return vs_fail(walker->space->job,
                   "start is a model with no mass: it is singular, breaks heredity, or has more "
                   "terms than the priors allow; name other terms, or leave start out");
}

/* Chains start at the modes in turn, so that they disagree unless they can cross. */
static vs_status place_chains(const run *self)
{
    vs_ensemble *ensemble = self->ensemble;
    vs_modes *modes = &ensemble->shared.modes;
    const vs_scored_model *start = self->settings->start;
    vs_choose_threads(ensemble, SCOUTING_LOOKS * ensemble->space.costs.look);
    VS_TRY(vs_find_modes(ensemble->walkers, self->settings->seed, modes));
    if (start)
        VS_TRY(vs_add_mode_above(ensemble->walkers, start, modes));
    VS_TRY(vs_connect_modes(ensemble->walkers, modes));
    if (modes->count == 0)
        return vs_fail(ensemble->space.job, "the sampler found no model with mass to start from");
    for (size_t i = 0; i < modes->count; i++)
        VS_TRY(vs_known_offer(&ensemble->shared.known, &modes->models[i]));
    for (size_t i = 0; i < ensemble->count; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): with no mode, connecting has failed. */
        VS_TRY(vs_model_copy(ensemble->space.job, start ? start : &modes->models[i % modes->count],
                             &ensemble->chains[i].model));
    ensemble->shared.jump_share = USUAL_JUMP_SHARE;
    ensemble->shared.jump_rate = LEAST_RATE + (modes->jump_count > 0 ? USUAL_JUMP_SHARE : 0);
    return VS_OK;
}

/* Flips of a term that is nearly always in are nearly always undone at once, so it is slowed. So is
 * one whose error is small for its variance, which shows that it already mixes well. */
static void set_paces(vs_ensemble *ensemble)
{
    const vs_pooled *pooled = &ensemble->pooled;
    const double moves = ensemble->records->iterations * (double)ensemble->count;
    const double least = fmin(fmax(sqrt(MOVES_TO_JUDGE / moves), LEAST_PACE), 1);
    for (size_t term = 0; term < ensemble->space.terms && pooled->largest_error > 0; term++) {
        const double p = pooled->inclusion[term];
        const double need =
            pooled->error[term] / pooled->largest_error / (2 * sqrt(p * (1 - p) + 1e-4));
        ensemble->shared.pace[term] = fmax(sqrt((1 - p) * fmin(need, 4)), least);
    }
}

/* Runs a round, and learns from it. Changes of pace and of the working prior leave the posterior
 * as it is, and die away as the estimates settle. */
static vs_status run_and_adapt(const run *self, size_t length, bool *unsettled)
{
    vs_ensemble *ensemble = self->ensemble;
    vs_shared *shared = &ensemble->shared;
    VS_TRY(vs_run_round(ensemble, length));
    double time = 0;
    for (size_t size = 0; size < ensemble->space.sizes; size++)
        time += ensemble->working_time[size];
    if (shared->modes.jump_count > 0 && time > 0)
        shared->jump_rate =
            LEAST_RATE + fmin(shared->jump_share * (double)length * (double)ensemble->count / time,
                              (double)ensemble->space.sizes);
    set_paces(ensemble);
    *unsettled = vs_lower_bridges(&ensemble->space, ensemble->working_time);
    return VS_OK;
}

/* Chains that disagree may be in modes that nobody knew of. */
static vs_status reconcile(vs_ensemble *ensemble, bool *has_new_jumps)
{
    vs_shared *shared = &ensemble->shared;
    const size_t jumps = shared->modes.jump_count;
    for (size_t i = 0; i < vs_least(ensemble->count, VS_MOST_MODES); i++)
        VS_TRY(vs_add_mode_above(ensemble->walkers, &ensemble->chains[i].model, &shared->modes));
    shared->jump_share = fmin(2 * shared->jump_share, MOST_JUMP_SHARE);
    VS_TRY(vs_connect_modes(ensemble->walkers, &shared->modes));
    *has_new_jumps = shared->modes.jump_count > jumps;
    return VS_OK;
}

static bool is_late(const run *self)
{
    return vs_now() > self->ensemble->space.deadline;
}

/* Adds its length to `total`. */
static vs_status burn_in(const run *self, size_t *total)
{
    size_t done = 0;
    const bool is_given = self->settings->burn_in != SIZE_MAX;
    const size_t iterations = self->settings->iterations;
    size_t length = iterations > 0 ? vs_least(self->shortest / 4, iterations) : self->shortest / 4;
    length = is_given ? self->settings->burn_in : length;
    const size_t stage = length / STAGES + 1;
    for (size_t stages = 0; done < length && !is_late(self); stages++) {
        const size_t count = vs_least(stage, length - done);
        bool unsettled = false;
        VS_TRY(run_and_adapt(self, count, &unsettled));
        done += count;
        length += unsettled && !is_given && stages < MOST_STAGES ? stage : 0;
    }
    *total += done;
    vs_forget_rounds(self->ensemble);
    return VS_OK;
}

/* Errors shrink as the root of the length, which says how much of the run is done. */
static void report_progress(const run *self, size_t done)
{
    const vs_sample_settings *settings = self->settings;
    vs_job *job = self->ensemble->space.job;
    const double ratio = settings->precision / self->ensemble->pooled.largest_error;
    const double share = settings->iterations > 0
                             ? (double)done / (double)settings->iterations
                             : fmin(ratio * ratio, (double)done / (double)self->shortest);
    const double time_share = (vs_now() - self->started) / settings->max_seconds;
    vs_set_progress(job, fmax(job->progress, fmin(fmax(share, time_share), 0.99)));
}

static size_t next_length(const run *self, size_t done)
{
    const size_t iterations = self->settings->iterations;
    if (iterations > 0)
        return vs_least((iterations + BATCHES - 1) / BATCHES, iterations - done);
    if (done >= self->shortest && self->ensemble->pooled.largest_error <= self->settings->precision)
        return 0;
    return clamped((double)done / GROWTH, self->shortest / BATCHES, SIZE_MAX / 4);
}

/* What chains recorded while they lacked a jump would take long to outweigh, so a run that is free
 * to choose its length counts all that as burn-in. */
static vs_status sample(const run *self, vs_sample_result *result)
{
    const vs_pooled *pooled = &self->ensemble->pooled;
    const bool is_free = self->settings->iterations == 0 && self->settings->burn_in == SIZE_MAX;
    size_t done = 0, next_check = self->shortest / 2;
    for (size_t length = next_length(self, 0); length > 0; length = next_length(self, done)) {
        bool unsettled = false, has_new_jumps = false;
        VS_TRY(run_and_adapt(self, length, &unsettled));
        done += length;
        report_progress(self, done);
        result->timed_out = is_late(self);
        if (result->timed_out)
            break;
        if (done >= next_check && pooled->discord > DISCORD &&
            pooled->largest_error > self->settings->precision) {
            VS_TRY(reconcile(self->ensemble, &has_new_jumps));
            next_check = 2 * done;
        }
        if (has_new_jumps && is_free && done <= LATEST_RESTART * self->shortest) {
            result->burn_in += done;
            done = 0;
            VS_TRY(burn_in(self, &result->burn_in));
        }
    }
    return VS_OK;
}

static void finish(vs_sample_result *result)
{
    vs_ensemble *ensemble = &result->ensemble;
    const double log_evidence = vs_log_evidence(&ensemble->recaptures, ensemble->chains,
                                                ensemble->count, ensemble->pooled.inclusion);
    for (size_t i = 0; i < ensemble->count; i++) {
        ensemble->records[i] = ensemble->chains[i].record;
        ensemble->records[i].log_evidence = log_evidence;
        result->models += ensemble->chains[i].scored;
    }
    for (size_t i = 0; i < ensemble->workers; i++)
        vs_walker_finish(&ensemble->walkers[i]);
    vs_best_finish(&ensemble->shared.known.best);
}

/* Bridges (search/sample/bridge.h) span gaps in a prior on the total size only. */
static vs_status refuse_gaps_by_order(vs_job *job, const vs_by_order *prior)
{
    size_t size = 0;
    for (size_t term = 0; term < prior->heredity.terms; term++) {
        if (prior->heredity.order[term] > 0)
            continue;
        size++;
        if (prior->log_first[size - 1] == -INFINITY && prior->log_first[size] > -INFINITY)
            return vs_fail(job,
                           "the prior `first` of by_order gives no mass to size %zu, but some to "
                           "%zu, and a sampler cannot cross that gap; use search.exact()",
                           size - 1, size);
    }
    return VS_OK;
}

vs_status vs_run_sampler(vs_job *job, const vs_problem *problem, const vs_sample_settings *settings,
                         vs_sample_result *result)
{
    *result = (vs_sample_result){0};
    if (problem->by_order)
        VS_TRY(refuse_gaps_by_order(job, problem->by_order));
    vs_ensemble *ensemble = &result->ensemble;
    run self = {settings, ensemble, 0, vs_now()};
    VS_TRY(vs_space_start(job, problem, &ensemble->space));
    /* Each worker has a walker, and more workers than chains would mostly wait. */
    job->threads = vs_least(job->threads, vs_least(settings->chains, MOST_WORKERS));
    ensemble->space.deadline = self.started + settings->max_seconds;
    plan(&self);
    VS_TRY(vs_rounds_start(ensemble, settings->chains, settings->seed, settings->keep));
    bool has_mass = false;
    VS_TRY(vs_build_bridges(&ensemble->space, ensemble->walkers,
                            vs_random_stream(settings->seed, VS_BRIDGE_STREAM), &has_mass));
    if (has_mass) {
        if (settings->start)
            VS_TRY(check_start(ensemble->walkers, settings->start));
        VS_TRY(place_chains(&self));
        VS_TRY(burn_in(&self, &result->burn_in));
        VS_TRY(sample(&self, result));
    }
    finish(result);
    return VS_OK;
}
